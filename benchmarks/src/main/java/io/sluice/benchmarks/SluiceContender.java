package io.sluice.benchmarks;

import io.sluice.jdbc.Appender;
import io.sluice.jdbc.SluiceConnection;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** A query over the stream {@code events}, through the public API with default settings. */
final class SluiceContender implements Contender {
  private final Connection connection;
  private final ResultSet rows;

  SluiceContender(String query) throws SQLException {
    connection = DriverManager.getConnection("jdbc:sluice:mem:benchmark");
    execute(
        "CREATE STREAM events (device STRING, ts DATETIME, temp FLOAT, amount BIGINT) WITH"
            + " (TYPE='memory', TIMESTAMP='ts')");
    rows = connection.createStatement().executeQuery(query);
  }

  @Override
  public Checksum process(Events events)
      throws SQLException, ExecutionException, InterruptedException {
    FutureTask<Checksum> reading = new FutureTask<>(this::readAll);
    new Thread(reading, "reader").start();
    try (Appender appender = connection.unwrap(SluiceConnection.class).appender("events")) {
      for (int index = 0; index < events.count; index++) {
        appender
            .append(events.device[index])
            .append(events.ts[index])
            .append(events.temp[index])
            .append(events.amount[index])
            .endRow();
      }
    }
    execute("ADVANCE STREAM events TO END");
    return reading.get();
  }

  @Override
  public void close() throws SQLException {
    try (connection) {
      execute("DROP STREAM events");
    }
  }

  private Checksum readAll() throws SQLException {
    int[] types = new int[rows.getMetaData().getColumnCount()];
    for (int index = 0; index < types.length; index++) {
      types[index] = rows.getMetaData().getColumnType(index + 1);
    }
    Checksum checksum = new Checksum();
    while (rows.next()) {
      for (int column = 1; column <= types.length; column++) {
        switch (types[column - 1]) {
          case Types.VARCHAR -> checksum.add(rows.getString(column));
          case Types.DOUBLE -> checksum.add(rows.getDouble(column));
          case Types.TIMESTAMP -> checksum.add(rows.getTimestamp(column).getTime());
          default -> checksum.add(rows.getLong(column));
        }
      }
      checksum.endRow();
    }
    return checksum;
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
