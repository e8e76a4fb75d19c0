package io.sluice.tck.outside;

import static io.sluice.tck.Patience.await;
import static io.sluice.tck.Results.take;
import static io.sluice.tck.Results.warnings;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.awaitility.core.ThrowingRunnable;

/** An embedded engine with a data directory, over which it can be restarted. */
public final class Sluice implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  private final Path directory;
  private Connection connection;

  /** The directory also holds the files that sinks write. */
  public Sluice(Path directory) throws SQLException {
    this.directory = directory;
    start();
  }

  public void start() throws SQLException {
    Properties properties = new Properties();
    properties.setProperty("filesDir", directory.toString());
    connection =
        DriverManager.getConnection("jdbc:sluice:file:" + directory.resolve("data"), properties);
  }

  public Connection connection() {
    return connection;
  }

  public void run(String... statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  public ResultSet query(String sql) throws SQLException {
    Statement statement = connection.createStatement();
    statement.setQueryTimeout((int) PATIENCE.toSeconds());
    return statement.executeQuery(sql);
  }

  public List<String> rows(String sql) throws SQLException {
    try (ResultSet result = query(sql)) {
      return take(result, Integer.MAX_VALUE);
    }
  }

  /** Waits until a system table says this somewhere. */
  public void awaitStatus(String table, String words) {
    eventually(() -> assertThat(String.join("\n", rows("SELECT * FROM " + table))).contains(words));
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }

  public static void awaitWarning(ResultSet result, String words) {
    eventually(() -> assertThat(warnings(result)).anyMatch(message -> message.contains(words)));
  }

  public static void eventually(ThrowingRunnable assertion) {
    await().atMost(PATIENCE).pollInSameThread().untilAsserted(assertion);
  }
}
