package io.sluice.examples;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * Prints the next five warm readings from an MQTT topic. While {@code bin/sluice demo} runs:
 *
 * <pre>java -cp sluice-jdbc.jar FirstQuery.java [URL]</pre>
 */
public final class FirstQuery {
  private FirstQuery() {}

  public static void main(String[] arguments) throws SQLException {
    String url = arguments.length > 0 ? arguments[0] : "jdbc:sluice://127.0.0.1:8765";
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute(
          """
          CREATE STREAM IF NOT EXISTS readings (device STRING, temperature FLOAT)
          WITH (DATASOURCE='sensors/+')
          """);
      // Without the LIMIT, the result set never ends.
      String query =
          "SELECT STREAM device, temperature FROM readings WHERE temperature > 50 LIMIT 5";
      try (ResultSet rows = statement.executeQuery(query)) {
        while (rows.next()) {
          System.out.println(rows.getString("device") + " " + rows.getDouble("temperature"));
        }
      }
    }
  }
}
