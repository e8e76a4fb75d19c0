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
import java.util.concurrent.ExecutionException;

/** A query over the stream {@code events}, through the public API with default settings. */
public record SluiceContender(String query) implements Contender {
  public static final String CREATE_STREAM =
      "CREATE STREAM events (device STRING, ts DATETIME, temp FLOAT, amount BIGINT) WITH"
          + " (TYPE='memory', TIMESTAMP='ts')";

  @Override
  public Checksum process(Iterator<Events> blocks)
      throws SQLException, ExecutionException, InterruptedException {
    try (Connection connection = DriverManager.getConnection("jdbc:sluice:mem:benchmark");
        Statement statement = connection.createStatement();
        Statement select = connection.createStatement()) {
      statement.execute(CREATE_STREAM);
      ResultReader reader = new ResultReader(select.executeQuery(query));
      try (Appender appender = connection.unwrap(SluiceConnection.class).appender("events")) {
        while (blocks.hasNext()) {
          append(blocks.next(), appender);
          reader.awaitIdle();
        }
      }
      statement.execute("ADVANCE STREAM events TO END");
      Checksum checksum = reader.checksum();
      statement.execute("DROP STREAM events");
      return checksum;
    }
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
}
