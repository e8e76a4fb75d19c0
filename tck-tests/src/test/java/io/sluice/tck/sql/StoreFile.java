package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** A data directory's database, as an operator's tools or a fault would reach it. */
final class StoreFile {
  private StoreFile() {}

  static void run(Path directory, String sql) throws SQLException {
    try (Connection connection = open(directory);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  static long number(Path directory, String sql) throws SQLException {
    try (Connection connection = open(directory);
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      assertThat(row.next()).isTrue();
      return row.getLong(1);
    }
  }

  /** What a crash at this moment would leave: all that is committed, and no more. */
  static Path crashImage(Path directory, Path copy) throws IOException, SQLException {
    run(directory, "VACUUM INTO '" + Files.createDirectory(copy).resolve("sluice.db") + "'");
    return copy;
  }

  private static Connection open(Path directory) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:sqlite:" + directory.resolve("sluice.db") + "?busy_timeout=60000");
  }
}
