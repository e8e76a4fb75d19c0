package io.sluice.tck.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.sluice.tck.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class SqliteSuite extends DatabaseSuite {
  @Override
  TestDatabase create() throws Exception {
    return new Sqlite();
  }

  @Override
  public String caselessText() {
    return "text COLLATE NOCASE";
  }

  @Override
  public String localTimestamp() {
    return "datetime";
  }

  @Override
  public String binary() {
    return "blob";
  }

  @Override
  public String serial() {
    return "id integer PRIMARY KEY AUTOINCREMENT";
  }

  @Override
  public String[] retypeName() {
    return new String[] {
      "BEGIN",
      "CREATE TABLE u (name, id)",
      "INSERT INTO u SELECT name, id FROM t",
      "DROP TABLE t",
      "ALTER TABLE u RENAME TO t",
      "COMMIT"
    };
  }

  @Override
  public String[] refusingTrigger() {
    return new String[] {
      "CREATE TRIGGER refuse BEFORE INSERT ON t WHEN NEW.n = 13 BEGIN SELECT RAISE(ROLLBACK,"
          + " 'unlucky'); END"
    };
  }

  @Test
  void aKeyIsFoundInAnySpelling() throws SQLException {
    plant.table(
        "(at datetime, id)",
        "INSERT INTO t VALUES ('2024-03-02 14:00:00', 1), ('2024-03-02T15:00:00+01:00', '1'),"
            + " (1709388000000, 2)");
    plant.lookup("\"at\" DATETIME, id BIGINT", "DATETIME");
    assertThat(plant.find("\"at\"", "('2024-03-02 14:00:00')"))
        .hasSize(3)
        .allMatch(row -> row.startsWith("2024-03-02 14:00:00.000|"));
    plant.lookup("id BIGINT", "BIGINT");
    assertThat(plant.find("id", "(1)")).containsExactly("1", "1");
    plant.lookup("id STRING", "STRING");
    assertThat(plant.find("id", "('1'), ('02')")).containsExactly("1", "1");
  }

  @Test
  void aValueThatItCannotHoldCostsOnlyItsRow() throws SQLException {
    plant.table("(id integer PRIMARY KEY, j text CHECK (json(j) <> ''), f real, n int) STRICT");
    plant.sink("id STRING, j STRING, f FLOAT, n STRING");
    plant.insert(
        """
        ('1', '{}', 1, '1'), ('x', '{}', 1, '1'), ('3', '{', 1, '1'), ('4', '{}', CAST('NaN' AS DOUBLE), '1'),
        ('5', '{}', 1, 'x'), ('6', '{}', 1, '1')
        """);
    plant.awaitRows("SELECT id FROM t", "1", "6");
    plant.awaitErrors("malformed JSON", "no value NaN");
  }

  @Test
  void aReaderThatKeepsItsLockIsWaitedForAndNoRowIsRepeated() throws SQLException {
    plant.table("(n int)");
    plant.sink("n BIGINT");
    try (Connection reader = database.connect()) {
      reader.setAutoCommit(false);
      assertThat(Results.rows(reader, "SELECT * FROM t")).isEmpty();
      plant.insert("(1)");
      plant.sluice().awaitStatus("sys.queries", "SQLITE_BUSY");
    }
    plant.insert("(2)");
    plant.awaitRows("SELECT * FROM t", "1", "2");
  }

  @Test
  void aMissingFileIsWaitedForAndNotMade() throws SQLException {
    Path file = directory.resolve("absent.db");
    plant.sluice().run("DROP CONNECTION db");
    plant.connect("db", "jdbc:sqlite:" + file, TestDatabase.PASSWORD);
    plant.sink("n BIGINT");
    plant.insert("(1)");
    plant.sluice().awaitStatus("sys.queries", "SQLITE_CANTOPEN");
    assertThat(file).doesNotExist();
  }

  @Test
  void aFileThatIsNoDatabaseFailsTheQuery() throws IOException, SQLException {
    Path file = Files.writeString(directory.resolve("notes.db"), "notes ".repeat(100));
    assertRefusesLogin("jdbc:sqlite:" + file, TestDatabase.PASSWORD);
  }

  @Test
  void theDataDirectoryIsNotOpenedByItsPathOrThroughALink() throws IOException {
    Path own = directory.resolve("data/sluice.db");
    for (Path path : List.of(own, Files.createLink(directory.resolve("link.db"), own))) {
      assertThatThrownBy(() -> plant.connect("own", "jdbc:sqlite:" + path, TestDatabase.PASSWORD))
          .hasMessageContaining("data directory");
    }
  }

  @Test
  void aTableThatGoesWhileTheSinkWaitsForTheLockCostsNoRow() throws SQLException {
    plant.table("(n int)");
    plant.sink("n BIGINT");
    try (Connection migration = database.connect();
        Statement statement = migration.createStatement()) {
      statement.execute("BEGIN IMMEDIATE");
      statement.execute("ALTER TABLE t RENAME TO away");
      plant.insert("(1)");
      await().until(SqliteSuite::aSinkWaitsForTheLock);
      statement.execute("COMMIT");
      plant.sluice().awaitStatus("sys.queries", "no such table");
      statement.execute("ALTER TABLE away RENAME TO t");
    }
    plant.sluice().run("RESUME QUERY q");
    plant.awaitRows("SELECT * FROM t", "1");
  }

  private static boolean aSinkWaitsForTheLock() {
    return Thread.getAllStackTraces().values().stream()
        .flatMap(Arrays::stream)
        .anyMatch(frame -> frame.getMethodName().equals("beginWriting"));
  }
}
