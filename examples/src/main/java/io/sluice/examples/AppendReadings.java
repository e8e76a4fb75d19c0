package io.sluice.examples;

import io.sluice.jdbc.Appender;
import io.sluice.jdbc.SluiceConnection;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;

/**
 * Feeds a memory stream from Java, and prints its sum for each minute. It needs no server:
 *
 * <pre>java -cp sluice-server.jar AppendReadings.java [URL]</pre>
 */
public final class AppendReadings {
  private AppendReadings() {}

  public static void main(String[] arguments) throws SQLException {
    String url = arguments.length > 0 ? arguments[0] : "jdbc:sluice:mem:example";
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement();
        Statement query = connection.createStatement()) {
      statement.execute(
          """
          CREATE STREAM IF NOT EXISTS meter (litres BIGINT, ts DATETIME)
          WITH (TYPE='memory', TIMESTAMP='ts')
          """);
      // A query sees the events that come after it has started.
      ResultSet rows =
          query.executeQuery(
              """
              SELECT STREAM window_start, SUM(litres) AS total
              FROM TABLE(TUMBLE(TABLE meter, DESCRIPTOR(ts), INTERVAL '1' MINUTE))
              GROUP BY window_start, window_end
              """);

      Instant start = Instant.parse("2025-06-01T08:00:00Z");
      try (Appender appender = connection.unwrap(SluiceConnection.class).appender("meter")) {
        for (int second = 0; second < 180; second++) {
          appender.append(second).append(start.plusSeconds(second)).endRow();
        }
      }
      // Closes the last window, and ends the result set.
      statement.execute("ADVANCE STREAM meter TO END");

      while (rows.next()) {
        System.out.println(
            rows.getObject("window_start", Instant.class) + " " + rows.getLong("total"));
      }
    }
  }
}
