package io.sluice.tck.sql;

import static io.sluice.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Results;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Goes on from a directory of format 1 whose journals are too short to rebuild any state from, to
 * the rows that the release which wrote it gives. Its README says what it holds.
 */
class TrimmedDirectoryTest {
  private static final Path STORED = Path.of("data-directories", "format-1-trimmed");

  @TempDir Path root;
  private Path directory;
  private List<String> statements;

  @BeforeEach
  void copyWhatIsStored() throws IOException {
    directory = Files.createDirectory(root.resolve("stored"));
    try (InputStream packed = Files.newInputStream(STORED.resolve("sluice.db.gz"))) {
      Files.copy(new GZIPInputStream(packed), directory.resolve("sluice.db"));
    }
    for (String file : List.of("places.csv", "whole.csv", "followed.csv")) {
      Files.copy(STORED.resolve("files").resolve(file), root.resolve(file));
    }
    Files.write(
        root.resolve("followed.csv"),
        Files.readAllBytes(STORED.resolve("files/followed.more")),
        StandardOpenOption.APPEND);
    statements =
        Stream.concat(script("strict.sql").stream(), script("after.sql").stream()).toList();
  }

  @Test
  void goesOnInOneRun() throws Exception {
    try (Database database = open("1h")) {
      run(database, 0, statements.size());
      assertRowsOfTheRelease(database);
    }
  }

  /** Those queries give other rows under the strict policy that the release gave late events to. */
  @Test
  void whatTookLateEventsGoesOnTakingThem() throws Exception {
    Map<String, List<String>> expected = ReleaseRows.read(STORED.resolve("rows.txt"));
    expected.entrySet().removeAll(ReleaseRows.read(STORED.resolve("rows-strict.txt")).entrySet());
    // It also reads a view that uses time, and so dropped them.
    expected.remove("SELECT * FROM two_views");
    assertThat(expected).hasSizeGreaterThan(10);
    try (Database database = open("1h")) {
      database.run(script("after.sql").toArray(String[]::new));
      assertRows(database, expected);
    }
  }

  @Test
  void goesOnThroughCrashesAndRestarts() throws Exception {
    int quarter = statements.size() / 4;
    try (Database database = open("1h")) {
      directory = StoreFile.crashImage(directory, root.resolve("just-opened"));
      assertThat(database.rows("SELECT id FROM sys.queries WHERE state = 'paused' AND backlog > 0"))
          .containsExactlyInAnyOrder("paused", "paused_on_level3");
    }
    try (Database database = open("1h")) {
      run(database, 0, quarter);
    }
    try (Database database = open("200ms")) {
      run(database, quarter, 3 * quarter);
      directory = StoreFile.crashImage(directory, root.resolve("busy"));
    }
    try (Database database = open("200ms")) {
      run(database, 3 * quarter, statements.size());
      assertRowsOfTheRelease(database);
    }
  }

  @Test
  void aMigrationThatFailsAtAnyStepLosesNothing() throws Exception {
    // It fails last of all, with the events written to their new files.
    StoreFile.run(directory, "ALTER TABLE gate RENAME TO gates");
    StoreFile.run(directory, "CREATE VIEW gate AS SELECT * FROM gates");
    Results.assertFails("08001", () -> open("1h").close()).hasMessageContaining("DROP VIEW");
    StoreFile.run(directory, "DROP VIEW gate");
    StoreFile.run(directory, "ALTER TABLE gates RENAME TO gate");
    for (String step :
        List.of("UPDATE ON catalog WHEN new.id = 2", "INSERT ON checkpoint WHEN new.owner > 60")) {
      StoreFile.run(
          directory,
          "CREATE TRIGGER crash BEFORE "
              + step
              + " BEGIN SELECT RAISE(ABORT, 'disk is full'); END");
      Results.assertFails("08001", () -> open("1h").close()).hasMessageContaining("disk is full");
      assertThat(StoreFile.number(directory, "PRAGMA user_version"))
          .isEqualTo(step.contains("catalog") ? 1 : 2);
      StoreFile.run(directory, "DROP TRIGGER crash");
    }
    goesOnInOneRun();
  }

  @Test
  void whatIsBrokenAtFirstIsMigratedOnceItWorks() throws Exception {
    String edit =
        "UPDATE catalog SET sql = replace(sql, '%s', '%s') WHERE sql LIKE 'CREATE QUERY paused"
            + " AS%%' OR sql LIKE '%% over_by_count AS%%'";
    StoreFile.run(directory, edit.formatted(" FROM ", " FROM FROM "));
    try (Database database = open("20ms")) {
      // Its backlog is the view's changes, which only its own copy of the view can give.
      assertThat(database.rows("SELECT state FROM sys.queries WHERE id IN ('paused', 'level1')"))
          .containsExactly("failed", "failed");
      assertThat(database.rows("SELECT * FROM over_by_time")).isNotEmpty();
    }
    StoreFile.run(directory, edit.formatted(" FROM FROM ", " FROM "));
    goesOnInOneRun();
  }

  private Database open(String checkpointInterval) throws SQLException {
    return new Database(
        directory, Map.of("filesDir", root, "checkpointInterval", checkpointInterval));
  }

  private void run(Database database, int from, int to) throws SQLException {
    database.run(statements.subList(from, to).toArray(String[]::new));
  }

  private static void assertRowsOfTheRelease(Database database) throws Exception {
    assertRows(database, ReleaseRows.read(STORED.resolve("rows-strict.txt")));
  }

  private static void assertRows(Database database, Map<String, List<String>> expected)
      throws SQLException {
    // A followed file has no end that a query could wait for.
    await().until(() -> !database.rows("SELECT k FROM of_followed WHERE k = 'c'").isEmpty());
    ReleaseRows.assertGivenBy(database, expected);
  }

  private static List<String> script(String file) throws IOException {
    return Files.readAllLines(STORED.resolve(file)).stream()
        .filter(line -> !line.startsWith("--"))
        .toList();
  }
}
