package io.sluice.gateway.demo;

import io.sluice.core.spi.ErrorCode;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Reads a windowed query over the simulated sensors as any client would, and prints its rows. */
public final class Demo implements AutoCloseable {
  private static final String STREAM =
      """
      CREATE STREAM sensors (device STRING, temperature FLOAT, ts DATETIME)
      WITH (DATASOURCE='sensors/+', TIMESTAMP='ts', CTI_DELAY='200ms');
      """;
  private static final String QUERY =
      """
      SELECT STREAM window_end, device, COUNT(*) AS readings,
             AVG(temperature) AS average, MAX(temperature) AS highest
      FROM TABLE(TUMBLE(TABLE sensors, DESCRIPTOR(ts), INTERVAL '2' SECOND))
      GROUP BY window_start, window_end, device;
      """;

  /** Someone who tries the console on the demo's own query or stream keeps the gateway. */
  private static final Set<String> ENDED_BY_A_USER =
      Set.of(ErrorCode.QUERY_CANCELLED.sqlState(), ErrorCode.STREAM_DROPPED.sqlState());

  private final Connection connection;
  private final PrintWriter out;
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private final Thread printer;
  private final SimulatedSensors sensors;

  private Demo(Connection connection, String brokerUrl, PrintWriter out) throws SQLException {
    this.connection = connection;
    this.out = out;
    Statement statement = connection.createStatement();
    out.println(STREAM);
    statement.execute(STREAM);
    out.println(QUERY);
    ResultSet rows = statement.executeQuery(QUERY);
    sensors = SimulatedSensors.start(brokerUrl, ended::completeExceptionally);
    printer = new Thread(() -> print(rows), "sluice-demo");
    printer.start();
  }

  /** Starts the demo on a gateway whose default MQTT connection is the given broker. */
  public static Demo start(String jdbcUrl, String brokerUrl, PrintWriter out) throws SQLException {
    Connection connection = DriverManager.getConnection(jdbcUrl);
    try {
      return new Demo(connection, brokerUrl, out);
    } catch (SQLException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  /** Completes when nobody reads the output any more, or with the failure that ended the demo. */
  public CompletableFuture<Void> ended() {
    return ended;
  }

  @Override
  public void close() throws SQLException {
    ended.complete(null);
    sensors.close();
    connection.close();
    try {
      printer.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void print(ResultSet rows) {
    out.printf(
        "%-20s  %-10s  %8s  %7s  %7s%n", "window_end", "device", "readings", "average", "highest");
    try {
      while (!out.checkError() && rows.next()) {
        out.printf(
            Locale.ROOT,
            "%-20s  %-10s  %8d  %7.1f  %7.1f%n",
            rows.getObject("window_end", Instant.class),
            rows.getString("device"),
            rows.getLong("readings"),
            rows.getDouble("average"),
            rows.getDouble("highest"));
      }
      ended.complete(null);
    } catch (SQLException e) {
      if (ENDED_BY_A_USER.contains(String.valueOf(e.getSQLState())) && !ended.isDone()) {
        out.println(e.getMessage() + ". The sensors and the gateway go on until Ctrl-C");
      } else {
        ended.completeExceptionally(e);
      }
    }
  }
}
