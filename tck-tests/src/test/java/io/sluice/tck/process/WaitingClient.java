package io.sluice.tck.process;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;

/** A client that opens a query and waits for a row. */
public final class WaitingClient {
  private WaitingClient() {}

  public static void main(String[] arguments) throws SQLException {
    try (Connection connection = DriverManager.getConnection(arguments[0])) {
      ResultSet rows = connection.createStatement().executeQuery(arguments[1]);
      System.out.println("waiting");
      System.out.println(rows.next());
    }
  }
}
