package io.sluice.tck.jdbc;

import io.sluice.engine.api.Engine;
import io.sluice.engine.local.LocalEngine;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.http.Gateway;
import io.sluice.tck.Results;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Deque;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedDeque;

/** A fresh engine, behind a gateway on loopback or in this JVM, and one connection to it. */
final class Server implements AutoCloseable {
  enum Reach {
    EMBEDDED,
    REMOTE
  }

  private final Deque<AutoCloseable> resources = new ConcurrentLinkedDeque<>();
  private final Settings settings;
  private final String url;
  private Connection connection;
  private Engine engine;
  private Gateway gateway;
  private int port;

  Server(Reach reach, String... setUp) throws SQLException {
    this(reach, Settings.DEFAULTS, setUp);
  }

  /** A gateway with settings of its own. */
  Server(Settings settings, String... setUp) throws SQLException {
    this(Reach.REMOTE, settings, setUp);
  }

  private Server(Reach reach, Settings settings, String... setUp) throws SQLException {
    this.settings = settings;
    if (reach == Reach.REMOTE) {
      start();
    }
    url = reach == Reach.REMOTE ? gateway.jdbcUrl() : "jdbc:sluice:mem:" + UUID.randomUUID();
    connection = connect(url);
    run(setUp);
  }

  String url() {
    return url;
  }

  String httpUrl() {
    return "http://127.0.0.1:" + port;
  }

  Engine engine() {
    return engine;
  }

  Connection connection() {
    return connection;
  }

  Connection connect(String otherUrl) throws SQLException {
    return own(DriverManager.getConnection(otherUrl));
  }

  /** A connection of Avatica's own driver, in JSON or PROTOBUF. */
  Connection connectStock(String serialization) throws SQLException {
    return connect(
        "jdbc:avatica:remote:url=%s;serialization=%s;timeZone=UTC"
            .formatted(httpUrl(), serialization));
  }

  void run(String... statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  int runningQueries() throws SQLException {
    return Results.rows(connection, "SHOW QUERIES").size();
  }

  /** Puts a new gateway on the same port, with an empty catalog unless it has a data directory. */
  void restart() throws SQLException {
    stop();
    start();
    connection = connect(url);
  }

  <T extends AutoCloseable> T own(T resource) {
    resources.push(resource);
    return resource;
  }

  @Override
  public void close() throws Exception {
    while (!resources.isEmpty()) {
      resources.pop().close();
    }
    if (gateway != null) {
      stop();
    }
  }

  void start() {
    engine = LocalEngine.start(settings);
    gateway = Gateway.start(engine, settings, "127.0.0.1", port);
    port = gateway.port();
  }

  void stop() {
    gateway.close();
    engine.close();
  }
}
