package io.sluice.examples;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;

/**
 * Writes orders through a HikariCP pool, while one of its connections reads the large ones. While a
 * gateway runs:
 *
 * <pre>java -cp sluice-jdbc.jar:HikariCP.jar:slf4j-api.jar PooledOrders.java [URL]</pre>
 */
public final class PooledOrders {
  private PooledOrders() {}

  public static void main(String[] arguments) throws SQLException {
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(arguments.length > 0 ? arguments[0] : "jdbc:sluice://127.0.0.1:8765");
    // A continuous result holds its connection, so allow one for each, and some for the rest.
    config.setMaximumPoolSize(4);

    try (HikariDataSource pool = new HikariDataSource(config);
        Connection reader = pool.getConnection();
        Statement statement = reader.createStatement()) {
      statement.execute(
          "CREATE STREAM IF NOT EXISTS orders (shop STRING, amount BIGINT) WITH (TYPE='memory')");
      try (ResultSet large =
          statement.executeQuery(
              "SELECT STREAM shop, amount FROM orders WHERE amount >= 100 LIMIT 2")) {
        order(pool, "north", 250);
        order(pool, "south", 20);
        order(pool, "south", 140);
        while (large.next()) {
          System.out.println(large.getString("shop") + " " + large.getLong("amount"));
        }
      }
    }
  }

  private static void order(DataSource pool, String shop, long amount) throws SQLException {
    try (Connection connection = pool.getConnection();
        PreparedStatement insert =
            connection.prepareStatement("INSERT INTO orders VALUES (?, ?)")) {
      insert.setString(1, shop);
      insert.setLong(2, amount);
      insert.executeUpdate();
    }
  }
}
