package io.sluice.tck.databases;

import io.sluice.tck.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A real database that a suite owns. */
public interface TestDatabase extends AutoCloseable {
  String USER = "plant";
  String PASSWORD = "s3cret";

  String url();

  /** Makes it unavailable, until {@link #start}. */
  void stop() throws Exception;

  void start() throws Exception;

  /** Removes it with its files. */
  @Override
  void close() throws IOException;

  default Connection connect() throws SQLException {
    return DriverManager.getConnection(url(), USER, PASSWORD);
  }

  default void execute(String... statements) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  default List<String> rows(String sql) throws SQLException {
    try (Connection connection = connect()) {
      return Results.rows(connection, sql);
    }
  }

  static void delete(Path directory) throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
