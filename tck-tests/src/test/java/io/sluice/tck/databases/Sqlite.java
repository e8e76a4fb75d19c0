package io.sluice.tck.databases;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** An SQLite file. It is unavailable while another program holds its lock. */
final class Sqlite implements TestDatabase {
  private final Path directory = Files.createTempDirectory("sluice-sqlite");
  private Connection holder;

  Sqlite() throws IOException, SQLException {
    execute("VACUUM");
  }

  @Override
  public String url() {
    return "jdbc:sqlite:" + directory.resolve("plant.db");
  }

  @Override
  public void stop() throws SQLException {
    holder = connect();
    try (Statement statement = holder.createStatement()) {
      statement.execute("BEGIN EXCLUSIVE");
    }
  }

  @Override
  public void start() throws SQLException {
    holder.close();
  }

  @Override
  public void close() throws IOException {
    TestDatabase.delete(directory);
  }
}
