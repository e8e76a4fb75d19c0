package io.sluice.flink;

import io.sluice.tck.Results;
import io.sluice.tck.outside.Ports;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.UUID;
import org.h2.tools.Server;

/** An H2 database that other processes reach on loopback. */
final class Warehouse implements AutoCloseable {
  static {
    System.setProperty("h2.bindAddress", "127.0.0.1");
  }

  private final String name = "mem:" + UUID.randomUUID();
  private final Connection connection = DriverManager.getConnection("jdbc:h2:" + name);
  private final int port = Ports.free();
  private Server server;

  Warehouse() throws SQLException {
    start();
  }

  void start() throws SQLException {
    server = Server.createTcpServer("-tcpPort", String.valueOf(port)).start();
  }

  /** The tables stay. */
  void stop() {
    server.stop();
  }

  String url() {
    return "jdbc:h2:tcp://127.0.0.1:" + port + "/" + name;
  }

  /** Defines the connection {@code warehouse}. */
  String connection() {
    return "CREATE CONNECTION warehouse WITH (TYPE='jdbc', URL='" + url() + "')";
  }

  void run(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Sorted. */
  List<String> rows(String table) throws SQLException {
    return Results.rows(connection, "SELECT * FROM " + table).stream().sorted().toList();
  }

  @Override
  public void close() throws SQLException {
    stop();
    connection.close();
  }
}
