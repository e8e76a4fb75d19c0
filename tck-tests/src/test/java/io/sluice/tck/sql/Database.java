package io.sluice.tck.sql;

import static io.sluice.tck.Patience.await;
import static io.sluice.tck.Results.assertFails;
import static io.sluice.tck.Results.rest;
import static io.sluice.tck.Results.warnings;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.jdbc.Appender;
import io.sluice.jdbc.SluiceConnection;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import org.assertj.core.api.AbstractThrowableAssert;

/** A fresh embedded engine, and one connection to it. */
final class Database implements AutoCloseable {
  /** Only there so that a fault fails a test and does not hang it. */
  private static final int TIMEOUT_SECONDS = 120;

  private final Connection connection;

  Database() throws SQLException {
    this(Map.of());
  }

  Database(Map<String, ?> settings) throws SQLException {
    this("jdbc:sluice:mem:" + UUID.randomUUID() + "?lifetime=connections", settings);
  }

  /** The engine of a data directory, which stops when this is closed. */
  Database(Path directory, Map<String, ?> settings) throws SQLException {
    this("jdbc:sluice:file:" + directory, settings);
  }

  private Database(String url, Map<String, ?> settings) throws SQLException {
    Properties properties = new Properties();
    settings.forEach((key, value) -> properties.setProperty(key, value.toString()));
    connection = DriverManager.getConnection(url, properties);
  }

  Connection connection() {
    return connection;
  }

  Appender appender(String stream) throws SQLException {
    return connection.unwrap(SluiceConnection.class).appender(stream);
  }

  void run(String... statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  ResultSet query(String sql) throws SQLException {
    Statement statement = connection.createStatement();
    statement.setQueryTimeout(TIMEOUT_SECONDS);
    return statement.executeQuery(sql);
  }

  /** Every row of a result that ends by itself. */
  List<String> rows(String sql) throws SQLException {
    try (ResultSet result = query(sql)) {
      return rest(result);
    }
  }

  /** Waits until a plain SELECT gives these rows. */
  void awaitRows(String sql, String... expected) {
    await()
        .atMost(Duration.ofSeconds(TIMEOUT_SECONDS))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .untilAsserted(() -> assertThat(rows(sql)).containsExactly(expected));
  }

  /** The warnings of a result that ends by itself. */
  List<String> warningsOf(String sql) throws SQLException {
    try (ResultSet result = query(sql)) {
      List<String> all = new ArrayList<>();
      do {
        all.addAll(warnings(result));
        result.clearWarnings();
      } while (result.next());
      all.addAll(warnings(result));
      return all;
    }
  }

  /** One of the counts of the only running query. */
  long count(String column) throws SQLException {
    try (ResultSet queries = query("SHOW QUERIES")) {
      assertThat(queries.next()).isTrue();
      return queries.getLong(column);
    }
  }

  AbstractThrowableAssert<?, ? extends Throwable> assertRefused(String sqlState, String sql) {
    return assertFails(sqlState, () -> run(sql));
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
