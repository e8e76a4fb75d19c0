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

  public SluiceQuery(String sql) throws SQLException {
    connection = DriverManager.getConnection("jdbc:sluice:mem:" + UUID.randomUUID());
    execute(CREATE_STREAM);
    reader = new ResultReader(connection.createStatement().executeQuery(sql));
    appender = connection.unwrap(SluiceConnection.class).appender("events");
  }

  public void append(Events events) throws SQLException {
    append(events, appender);
    reader.awaitIdle();
  }

  public static void append(Events events, Appender appender) throws SQLException {
    for (int index = 0; index < events.count; index++) {
      appender
          .append(events.device[index])
          .append(events.ts[index])
          .append(events.temp[index])
          .append(events.amount[index])
          .endRow();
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

  static Checksum process(String sql, Iterator<Events> blocks)
      throws SQLException, ExecutionException, InterruptedException {
    try (SluiceQuery query = new SluiceQuery(sql)) {
      while (blocks.hasNext()) {
        query.append(blocks.next());
      }
      return query.end();
    }
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
