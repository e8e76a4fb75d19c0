package io.sluice.tck.sql;

import static io.sluice.tck.Patience.await;
import static io.sluice.tck.Results.assertFails;
import static io.sluice.tck.Results.take;
import static io.sluice.tck.Results.warnings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.sluice.jdbc.Appender;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Subscriptions with slow readers, short memory, a disk and a backup. */
class StoredSubscriptionsTest {
  private static final String[] DEFINITIONS = {
    "CREATE STREAM s (v BIGINT, t STRING) WITH (TYPE='memory', RETAIN=1)",
    "CREATE SUBSCRIPTION q AS SELECT STREAM v, t FROM s"
  };
  private static final Map<String, String> SMALL_BUFFER = Map.of("maxUnreadResults", "256KiB");

  @TempDir Path root;

  @Test
  void aBacklogOnDiskIsReadAtTheReadersPaceAndFreed() throws Exception {
    int rows = 150_000;
    try (Database database = new Database(root, SMALL_BUFFER)) {
      database.run(DEFINITIONS);
      ResultSet slow = database.query("SELECT STREAM _position, v, t FROM q");
      feed(database, 1, rows);
      await().until(() -> !segmentsOfQ().isEmpty());
      try (PreparedStatement seek =
          database.connection().prepareStatement("SELECT STREAM v FROM q WHERE _position > ?")) {
        seek.setLong(1, 77_777);
        assertThat(take(seek.executeQuery(), 2)).containsExactly("77778", "77779");
      }
      database.run("ACKNOWLEDGE q TO " + rows);

      for (long position = 1; position <= rows; position++) {
        assertThat(slow.next() && slow.getLong(1) == position && slow.getLong(2) == position)
            .isTrue();
      }

      await().until(() -> segmentsOfQ().isEmpty());
    }
    try (Database database = new Database(root, Map.of())) {
      feed(database, 0, 0);
      assertThat(database.rows("SELECT _position FROM q")).containsExactly("150001");
    }
  }

  @Test
  void retainEndsAReaderThatHasStopped() throws Exception {
    try (Database database = new Database(SMALL_BUFFER)) {
      database.run(DEFINITIONS);
      database.run("ALTER SUBSCRIPTION q SET (RETAIN=10)");
      ResultSet stopped = database.query("SELECT STREAM * FROM q");
      feed(database, 1, 20_000);
      database.awaitRows("SELECT last_position, readers FROM sys.subscriptions", "20000|0");

      assertEndsWhereRowsAreLost(stopped, "RETAIN keeps only the last 10");
    }
  }

  @Test
  void rowsThatMemoryCannotHoldAreNamed() throws Exception {
    try (Database database =
        new Database(Map.of("maxUnreadResults", "256KiB", "maxHistorySize", "2MiB"))) {
      database.run(DEFINITIONS);
      ResultSet stopped = database.query("SELECT STREAM * FROM q");
      for (int first = 1; first < 80_000; first += 2000) {
        feed(database, first, first + 1999);
        assertThat(database.rows("SELECT v FROM q WHERE _position = " + (first + 1999))).hasSize(1);
      }

      assertEndsWhereRowsAreLost(stopped, "--max-history-size");
      long dropped = Long.parseLong(database.rows("SELECT dropped FROM sys.subscriptions").get(0));
      database
          .assertRefused("72000", "SELECT STREAM * FROM q")
          .hasMessageContainingAll(
              "positions 1 to " + dropped + ":",
              "--max-history-size",
              "ACKNOWLEDGE q TO " + dropped);
      database.run("ACKNOWLEDGE q TO " + dropped);
      assertThat(take(database.query("SELECT STREAM v FROM q"), 1))
          .containsExactly("" + (dropped + 1));
    }
  }

  @Test
  void aBackupHasTheRowsAndWhatIsAcknowledged() throws Exception {
    Path files = Files.createDirectory(root.resolve("files"));
    try (Database database = new Database(root.resolve("data"), Map.of("filesDir", files))) {
      database.run(DEFINITIONS);
      feed(database, 1, 3);
      database.run("ACKNOWLEDGE q TO 1");
      feed(database, 4, 4);
      database.run("BACKUP TO 'copy'", "ACKNOWLEDGE q TO 4");
    }
    try (Database restored = new Database(files.resolve("copy"), Map.of())) {
      feed(restored, 5, 5);
      assertThat(restored.rows("SELECT _position, v FROM q"))
          .containsExactly("2|2", "3|3", "4|4", "5|5");
    }
  }

  @Test
  void anAcknowledgementIsPartOfItsTransaction() throws Exception {
    Path directory = root.resolve("data");
    try (Database database = new Database(directory, Map.of("checkpointInterval", "1h"))) {
      database.run(DEFINITIONS);
      database.run("CREATE TABLE done (v BIGINT)");
      feed(database, 1, 4);
      database.run("BEGIN", "ACKNOWLEDGE q TO 4", "ROLLBACK", "BEGIN", "ACKNOWLEDGE q TO 1");
      assertThat(database.rows("SELECT COUNT(*) FROM q")).containsExactly("4");
      database.run("COMMIT");
      assertThat(database.rows("SELECT COUNT(*) FROM q")).containsExactly("3");

      database.run(
          "BEGIN",
          "INSERT INTO done VALUES (2), (3)",
          "ACKNOWLEDGE q TO 3",
          "ACKNOWLEDGE q TO 2",
          "COMMIT");
      StoreFile.crashImage(directory, root.resolve("whole"));
      StoreFile.crashImage(directory, root.resolve("torn"));
    }
    tearLastCommit(root.resolve("torn"));

    for (String image : List.of("whole", "torn")) {
      try (Database database = new Database(root.resolve(image), Map.of())) {
        // The torn commit may have been a later one, of the journals' upkeep.
        assertThat(database.rows("SELECT (SELECT COUNT(*) FROM done), (SELECT COUNT(*) FROM q)"))
            .singleElement()
            .isIn(image.equals("whole") ? List.of("2|1") : List.of("0|3", "2|1"));
      }
    }
  }

  @Test
  void valuesOfEveryTypeComeBackFromSegments() throws Exception {
    String select =
        "SELECT STREAM v > 1 AS b, CAST(v AS INTEGER) AS i, v / 4e0 AS f, CAST(v AS DECIMAL(20, 2))"
            + " AS d, CAST(v AS DATETIME) AS ts, DATE '2020-01-02' AS dt, X'01ff' AS bytes,"
            + " ARRAY[v, NULL] AS a, NULLIF(t, 'row 2') AS t, NULL AS nothing, doc FROM (SELECT v,"
            + " t, doc FROM loose)";
    List<String> expected = new ArrayList<>();
    try (Database database = new Database(root, Map.of())) {
      database.run(
          "CREATE STREAM loose () WITH (TYPE='memory')", "CREATE SUBSCRIPTION q AS " + select);
      ResultSet direct = database.query(select);
      database.run("INSERT INTO loose (v, t, doc) VALUES (1, 'row 1', 1.5), (2, 'row 2', 'text')");
      database.run("INSERT INTO loose (v, t, doc) VALUES (3, 'row 3', 7)");
      take(direct, 3).forEach(row -> expected.add(expected.size() + 1 + "|" + row));
      assertThat(database.rows("SELECT * FROM q")).isEqualTo(expected);
    }
    try (Database database = new Database(root, Map.of())) {
      assertThat(segmentsOfQ()).isNotEmpty();
      assertThat(database.rows("SELECT * FROM q")).isEqualTo(expected);
      assertThat(take(database.query("SELECT STREAM * FROM q"), 3)).isEqualTo(expected);
    }
  }

  @Test
  void rowsAreKeptForSevenDays() throws Exception {
    try (Database database = new Database(Map.of("clock", "2030-01-01T00:00:00Z"))) {
      database.run(DEFINITIONS);
      feed(database, 1, 2);
      database.run("ADVANCE CLOCK BY INTERVAL '7' DAY");
      feed(database, 3, 3);
      assertThat(database.rows("SELECT v FROM q")).containsExactly("1", "2", "3");

      database.run("ADVANCE CLOCK BY INTERVAL '1' SECOND");

      database
          .assertRefused("72000", "SELECT STREAM * FROM q")
          .hasMessageContainingAll("positions 1 to 2", "7d");
    }
  }

  @Test
  void aMissingJournalDoesNotBeginAtOneAgain() throws Exception {
    try (Database database = new Database(root, Map.of())) {
      database.run(DEFINITIONS);
      feed(database, 1, 3);
    }
    StoreFile.run(root, "DELETE FROM log WHERE name LIKE '%/rows'");
    try (Database database = new Database(root, Map.of())) {
      database.assertRefused("58031", "SELECT STREAM * FROM q").hasMessageContaining("is missing");
      assertThat(database.rows("SELECT state FROM sys.queries WHERE id = 'q'"))
          .containsExactly("failed");
      database.run("DROP SUBSCRIPTION q", DEFINITIONS[1]);
      feed(database, 4, 4);
      assertThat(database.rows("SELECT _position, v FROM q")).containsExactly("1|4");
    }
  }

  @Test
  void aReaderHearsOfAPauseAndEndsOnOtherColumnsOrADrop() throws Exception {
    try (Database database = new Database()) {
      database.run(DEFINITIONS);
      ResultSet before = database.query("SELECT STREAM * FROM q");
      database.run("CREATE OR REPLACE SUBSCRIPTION q AS SELECT STREAM v FROM s");
      feed(database, 1, 1);
      assertFails("55000", before::next).hasMessageContaining("subscription 'q' was replaced");

      database.run("ACKNOWLEDGE q TO 1", "PAUSE QUERY q");
      ResultSet after = database.query("SELECT STREAM * FROM q");
      database.run("DROP SUBSCRIPTION q");

      assertFails("55000", after::next).hasMessageContaining("subscription 'q' was dropped");
      assertThat(warnings(after)).singleElement().asString().contains("'paused'");
    }
  }

  @Test
  void aConditionOnThePositionIsNeverOnlyAFilter() throws Exception {
    Files.writeString(root.resolve("names.json"), "[{\"v\": 2, \"name\": \"two\"}]");
    try (Database database = new Database(Map.of("filesDir", root))) {
      database.run(DEFINITIONS);
      database.run(
          "CREATE TABLE names (v BIGINT, name STRING) WITH (TYPE='file', DATASOURCE='names.json')");
      feed(database, 1, 3);
      database.run("ACKNOWLEDGE q TO 1");
      String join = "SELECT STREAM _position, name FROM %s a LEFT JOIN names n ON a.v = n.v";

      assertThat(take(database.query(join.formatted("(SELECT * FROM q WHERE _position > 1)")), 2))
          .containsExactly("2|two", "3|null");
      database
          .assertRefused("42809", join.formatted("q") + " WHERE _position > 0")
          .hasMessageContaining("before any join");
      database.assertRefused(
          "42809",
          "SELECT STREAM * FROM (SELECT * FROM q UNION ALL SELECT * FROM q) WHERE _position > 0");
    }
  }

  private static void tearLastCommit(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory.resolve("wal"))) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        byte[] frames = Files.readAllBytes(file);
        for (int last = frames.length - 1; last >= 0; last--) {
          if (frames[last] != 0) {
            frames[last] = 0;
            Files.write(file, frames);
            return;
          }
        }
      }
    }
  }

  private List<Path> segmentsOfQ() throws IOException {
    return StoreFile.segments(root).stream()
        .filter(file -> root.relativize(file).toString().contains("rows"))
        .toList();
  }

  /** The error must name the very next position. */
  private static void assertEndsWhereRowsAreLost(ResultSet result, String cause) {
    AtomicLong last = new AtomicLong();
    SQLException error =
        catchThrowableOfType(
            SQLException.class,
            () -> {
              while (result.next()) {
                assertThat(result.getLong(1)).isEqualTo(last.incrementAndGet());
              }
            });
    assertThat(error.getSQLState()).isEqualTo("72000");
    assertThat(error.getMessage()).contains("positions " + (last.get() + 1) + " to ", cause);
  }

  private static void feed(Database database, long first, long last) throws SQLException {
    try (Appender appender = database.appender("s")) {
      for (long value = first; value <= last; value++) {
        appender.append(value).append("row " + value).endRow();
      }
    }
  }
}
