package io.sluice.tck.outside;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.StringJoiner;
import org.awaitility.core.ThrowingRunnable;

/** An embedded engine with a data directory, over which it can be restarted. */
final class Sluice implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  private final Path directory;
  private Connection connection;

  /** The directory also holds the files that sinks write. */
  Sluice(Path directory) throws SQLException {
    this.directory = directory;
    start();
  }

  void start() throws SQLException {
    Properties properties = new Properties();
    properties.setProperty("filesDir", directory.toString());
    connection =
        DriverManager.getConnection("jdbc:sluice:file:" + directory.resolve("data"), properties);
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
    statement.setQueryTimeout((int) PATIENCE.toSeconds());
    return statement.executeQuery(sql);
  }

  List<String> rows(String sql) throws SQLException {
    try (ResultSet result = query(sql)) {
      return take(result, Integer.MAX_VALUE);
    }
  }

  /** Waits until a system table says this somewhere. */
  void awaitStatus(String table, String words) {
    eventually(() -> assertThat(String.join("\n", rows("SELECT * FROM " + table))).contains(words));
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }

  /** The next rows, each as its columns' text joined by bars. */
  static List<String> take(ResultSet result, int count) throws SQLException {
    List<String> rows = new ArrayList<>();
    while (rows.size() < count && result.next()) {
      StringJoiner row = new StringJoiner("|");
      for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
        row.add(result.getString(column));
      }
      rows.add(row.toString());
    }
    return rows;
  }

  static void awaitWarning(ResultSet result, String words) {
    eventually(
        () -> {
          List<String> messages = new ArrayList<>();
          for (SQLWarning next = result.getWarnings(); next != null; next = next.getNextWarning()) {
            messages.add(next.getMessage());
          }
          assertThat(messages).anyMatch(message -> message.contains(words));
        });
  }

  static void eventually(ThrowingRunnable assertion) {
    await().atMost(PATIENCE).pollInSameThread().untilAsserted(assertion);
  }
}
