package io.sluice.examples;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * Reads a subscription and acknowledges each row, so that a second reader goes on where the first
 * stopped. It needs no server:
 *
 * <pre>java -cp sluice-server.jar AlertReader.java [URL]</pre>
 */
public final class AlertReader {
  private AlertReader() {}

  public static void main(String[] arguments) throws SQLException {
    String url = arguments.length > 0 ? arguments[0] : "jdbc:sluice:mem:example";
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute(
          "CREATE STREAM IF NOT EXISTS doors (door STRING, state STRING) WITH (TYPE='memory')");
      // It runs with no client, and keeps its rows until they are acknowledged.
      statement.execute(
          """
          CREATE SUBSCRIPTION IF NOT EXISTS forced_doors AS
          SELECT STREAM door FROM doors WHERE state = 'forced'
          """);
      statement.execute(
          """
          INSERT INTO doors
          VALUES ('gate', 'forced'), ('hall', 'shut'), ('cellar', 'forced'), ('roof', 'forced')
          """);

      read(url, "first", 2);
      read(url, "second", 1);
    }
  }

  /** A real reader has no count: {@code next()} waits for the next row. */
  private static void read(String url, String reader, int count) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        PreparedStatement acknowledge =
            connection.prepareStatement("ACKNOWLEDGE forced_doors TO ?");
        Statement query = connection.createStatement();
        ResultSet alerts = query.executeQuery("SELECT STREAM * FROM forced_doors")) {
      for (int done = 0; done < count && alerts.next(); done++) {
        long position = alerts.getLong("_position");
        System.out.printf("%s reader: %d %s%n", reader, position, alerts.getString("door"));
        // Only after the work, so that a crash repeats a row and loses none.
        acknowledge.setLong(1, position);
        acknowledge.execute();
      }
    }
  }
}
