package io.sluice.examples;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * Keeps each device's threshold in a table, and prints the readings that pass it. It needs no
 * server:
 *
 * <pre>java -cp sluice-server.jar DeviceThresholds.java [URL]</pre>
 */
public final class DeviceThresholds {
  private DeviceThresholds() {}

  public static void main(String[] arguments) throws SQLException {
    String url = arguments.length > 0 ? arguments[0] : "jdbc:sluice:mem:example";
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement();
        Statement query = connection.createStatement()) {
      statement.execute(
          "CREATE TABLE IF NOT EXISTS thresholds (device STRING PRIMARY KEY, highest BIGINT NOT"
              + " NULL)");
      statement.execute(
          "CREATE STREAM IF NOT EXISTS pressures (device STRING, bar BIGINT) WITH (TYPE='memory')");
      statement.execute("DELETE FROM thresholds");
      statement.execute("INSERT INTO thresholds VALUES ('pump', 10), ('valve', 4)");

      ResultSet alerts =
          query.executeQuery(
              """
              SELECT STREAM p.device, p.bar, t.highest
              FROM pressures p JOIN thresholds t ON t.device = p.device
              WHERE p.bar > t.highest
              """);

      statement.execute("INSERT INTO pressures VALUES ('pump', 7), ('valve', 5)");
      // An event meets the table as it was when it arrived, so this raises no alert for the 7.
      statement.execute("UPDATE thresholds SET highest = 5 WHERE device = 'pump'");
      statement.execute("INSERT INTO pressures VALUES ('pump', 6)");

      for (int count = 0; count < 2 && alerts.next(); count++) {
        System.out.printf(
            "%s %d is over %d%n",
            alerts.getString("device"), alerts.getLong("bar"), alerts.getLong("highest"));
      }
    }
  }
}
