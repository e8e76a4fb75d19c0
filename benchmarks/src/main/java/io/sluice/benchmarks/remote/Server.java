package io.sluice.benchmarks.remote;

import io.sluice.engine.api.Engine;
import io.sluice.engine.local.LocalEngine;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.http.Gateway;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** A gateway in this JVM, and a connection to it over loopback. */
public final class Server implements AutoCloseable {
  static final String LOOPBACK = "127.0.0.1";

  private final Engine engine;
  private final Gateway gateway;
  private final Connection connection;

  Server() throws SQLException {
    this(Settings.DEFAULTS);
  }

  public Server(Settings settings) throws SQLException {
    engine = LocalEngine.start(settings);
    gateway = Gateway.start(engine, settings, LOOPBACK, 0);
    connection = DriverManager.getConnection(gateway.jdbcUrl());
  }

  public Connection connection() {
    return connection;
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  ResultSet query(String sql) throws SQLException {
    return connection.createStatement().executeQuery(sql);
  }

  @Override
  public void close() throws SQLException {
    try (engine;
        gateway) {
      connection.close();
    }
  }
}
