package io.sluice.benchmarks.engine;

import io.sluice.benchmarks.harness.Checksum;
import io.sluice.benchmarks.harness.ResultReader;
import io.sluice.jdbc.Appender;
import io.sluice.jdbc.SluiceConnection;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Iterator;
import java.util.UUID;
import java.util.concurrent.ExecutionException;

/** A query over the stream {@code events}, through the public API with default settings. */
public final class SluiceQuery implements AutoCloseable {
  public static final String CREATE_STREAM =
      "CREATE STREAM events (device STRING, ts DATETIME, temp FLOAT, amount BIGINT) WITH"
          + " (TYPE='memory', TIMESTAMP='ts')";

  private final Connection connection;
  private final ResultReader reader;
  private final Appender appender;

  public SluiceQuery(Workload workload, int stretch) throws SQLException {
    connection = DriverManager.getConnection("jdbc:sluice:mem:" + UUID.randomUUID());
    execute(CREATE_STREAM);
    reader =
        new ResultReader(
            connection.createStatement().executeQuery(workload.sql(stretch)), columns(workload));
    appender = connection.unwrap(SluiceConnection.class).appender("events");
  }

  public void append(EventBlock events) throws SQLException {
    append(events, appender);
    reader.awaitIdle();
  }

  public static void append(EventBlock events, Appender appender) throws SQLException {
    String[] devices = events.device;
    long[] times = events.ts;
    double[] temps = events.temp;
    long[] amounts = events.amount;
    for (int index = 0; index < devices.length; index++) {
      appender.append(devices[index]);
      appender.append(times[index]);
      appender.append(temps[index]);
      appender.append(amounts[index]);
      appender.endRow();
    }
  }

  /** Ends the input, and gives all rows. */
  public Checksum end() throws SQLException, ExecutionException, InterruptedException {
    appender.flush();
    execute("ADVANCE STREAM events TO END");
    return reader.checksum();
  }

  @Override
  public void close() throws SQLException {
    try (connection) {
      appender.close();
    }
  }

  static Checksum process(Workload workload, Iterator<EventBlock> blocks)
      throws SQLException, ExecutionException, InterruptedException {
    try (SluiceQuery query = new SluiceQuery(workload, 1)) {
      while (blocks.hasNext()) {
        query.append(blocks.next());
      }
      return query.end();
    }
  }

  public static ResultReader.Columns columns(Workload workload) {
    return switch (workload) {
      case FILTER, TIME, ABSENCE ->
          (row, rows) -> rows.add(row.getString(1)).add(row.getLong(2)).add(row.getDouble(3));
      case TUMBLE, HOP ->
          (row, rows) ->
              rows.add(row.getLong(1))
                  .add(row.getString(2))
                  .add(row.getLong(3))
                  .add(row.getDouble(4))
                  .add(row.getDouble(5));
      case LENGTH -> (row, rows) -> rows.add(row.getLong(1));
      case PATTERN ->
          (row, rows) -> rows.add(row.getString(1)).add(row.getDouble(2)).add(row.getDouble(3));
      case JOIN, FOLLOWED_BY ->
          (row, rows) -> rows.add(row.getString(1)).add(row.getLong(2)).add(row.getLong(3));
    };
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
