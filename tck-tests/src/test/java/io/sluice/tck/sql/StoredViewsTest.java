package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import io.sluice.jdbc.Appender;
import io.sluice.tck.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Views that are many times as large as the heap that they may take. */
@ResourceLock(Fuzzing.PROCESSOR)
class StoredViewsTest {
  private static final String STREAM =
      "CREATE STREAM s (k STRING, v BIGINT, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts',"
          + " RETAIN='1d')";
  private static final String TOTALS = "SELECT k, COUNT(*) AS n, MAX(v) AS v FROM s GROUP BY k";
  private static final String FLOORS =
      "SELECT MOD(v, 60) AS k, FLOOR(ts TO MINUTE) AS t, SUM(v) AS v FROM s GROUP BY MOD(v, 60),"
          + " FLOOR(ts TO MINUTE)";
  private static final String WINDOWS =
      windows("(SELECT MOD(v, 60) AS k, v, ts FROM s)", "ts", "MINUTE");
  private static final String CLOSED = " HAVING window_end <= (SELECT MAX(ts) FROM s)";
  private static final String RECENT =
      "SELECT * FROM (%1$s) WHERE t > (SELECT MAX(t) FROM (%1$s)) - INTERVAL '50' MINUTE";
  private static final int ROWS_PER_BATCH = 250;

  /** A view, and a plain SELECT of the stream that it must equal. */
  private record View(String name, String definition, String expected) {}

  private static final List<View> VIEWS =
      List.of(
          new View("totals", "AS " + TOTALS, TOTALS),
          new View("floors", "AS " + FLOORS, FLOORS),
          new View("recent", "WITH (RETAIN='50m') AS " + FLOORS, RECENT.formatted(FLOORS)),
          new View("minutes", "AS " + WINDOWS, WINDOWS + CLOSED),
          new View(
              "recent_minutes",
              "WITH (RETAIN='50m') AS " + WINDOWS,
              RECENT.formatted(WINDOWS + CLOSED)),
          new View(
              "newest",
              "WITH (RETAIN=3000) AS SELECT k, v, ts FROM s",
              "SELECT k, v, ts FROM s ORDER BY ts DESC LIMIT 3000"),
          new View(
              "hours",
              "AS " + windows("recent", "t", "HOUR"),
              windows("(" + FLOORS + ")", "t", "HOUR") + CLOSED),
          new View(
              "sum_of_recent",
              "AS SELECT SUM(v) AS v FROM recent_minutes",
              "SELECT SUM(v) FROM recent_minutes"));

  /** These start from rows that are in segments. */
  private static final List<View> LATER_VIEWS =
      List.of(
          new View(
              "of_minutes",
              "AS " + windows("minutes", "t", "HOUR"),
              windows("(" + WINDOWS + ")", "t", "HOUR") + CLOSED),
          new View(
              "of_floors",
              "AS " + windows("floors", "t", "HOUR"),
              windows("(" + FLOORS + ")", "t", "HOUR") + CLOSED),
          new View(
              "busiest",
              "AS SELECT k, MAX(n) AS n FROM totals GROUP BY k",
              "SELECT k, COUNT(*) FROM s GROUP BY k"));

  @TempDir Path root;
  private long time;

  @ParameterizedTest
  @ValueSource(longs = 1)
  void viewsEqualTheirSelectsThroughFlushesMergesAndCrashes(long seed) throws Exception {
    Random random = Fuzzing.random(seed);
    Path directory = root.resolve("data");
    List<View> views = new ArrayList<>();
    for (int life = 0; life < 3 + Fuzzing.rounds(1); life++) {
      try (Database database =
          new Database(
              directory,
              Map.of(
                  "maxQueryState",
                  "2MiB",
                  "checkpointInterval",
                  random.nextBoolean() ? "1h" : "20ms"))) {
        if (life == 0) {
          database.run(STREAM);
        }
        for (View view : life == 0 ? VIEWS : life == 2 ? LATER_VIEWS : List.<View>of()) {
          database.run("CREATE MATERIALIZED VIEW " + view.name + " " + view.definition);
          views.add(view);
        }
        append(database, 7000, 30_000, random);
        if (random.nextBoolean()) {
          check(database, views);
        }
        append(database, 1000, 30_000, random);
        directory =
            random.nextInt(4) == 0
                ? directory
                : StoreFile.crashImage(directory, root.resolve("crash-" + life));
      }
    }
    try (Database database =
        new Database(directory, Map.of("maxQueryState", "2MiB", "checkpointInterval", "20ms"))) {
      check(database, views);
      String key = database.rows("SELECT k FROM s LIMIT 1").get(0);
      assertThat(database.rows("SELECT * FROM totals WHERE k = '" + key + "'"))
          .isEqualTo(database.rows(TOTALS + " HAVING k = '" + key + "'"));
      assertThat(segmentsOf(directory, "totals")).isNotEmpty();
      database.run(
          Lists.reverse(views).stream()
              .map(view -> "DROP VIEW " + view.name)
              .toArray(String[]::new));
      Path last = directory;
      await()
          .untilAsserted(
              () -> assertThat(StoreFile.segments(last)).isEqualTo(segmentsOf(last, "s")));
    }
  }

  @Test
  void aCheckpointAfterOneEventIsSmallAndExpiredGroupsLeaveTheState() throws Exception {
    Path directory = root.resolve("data");
    try (Database database = new Database(directory, Map.of("checkpointInterval", "10ms"))) {
      database.run(
          STREAM,
          "CREATE MATERIALIZED VIEW v WITH (RETAIN='2d') AS SELECT k, FLOOR(ts TO DAY) AS d,"
              + " COUNT(*) AS n FROM s GROUP BY k, FLOOR(ts TO DAY)");
      append(database, 20_000, 1_000_000, Fuzzing.random(2));
      String size = "SELECT sum(length(data)) FROM checkpoint";
      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () -> {
                database.run("INSERT INTO s VALUES ('a', 1, " + time + ")");
                return database.rows("SELECT n FROM v WHERE k = 'a'").size() == 1
                    && !segmentsOf(directory, "v").isEmpty()
                    && StoreFile.number(directory, size) < 2 * 2 * 300_000;
              });
      database.run("INSERT INTO s VALUES ('b', 1, TIMESTAMP '1970-02-01 00:00:00')");
      assertThat(database.rows("SELECT k FROM v")).containsExactly("b");
      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () ->
                  segmentsOf(directory, "v").isEmpty()
                      && StoreFile.number(directory, size) < 30_000);
    }
  }

  @Test
  void readersTakeMoreRowsThanFitInTheHeapOnceAndSeeThemAllExpire() throws Exception {
    Path directory = root.resolve("data");
    Map<String, ?> settings = Map.of("maxQueryState", "8MiB", "checkpointInterval", "1h");
    try (Database database = new Database(directory, settings)) {
      database.run(
          STREAM,
          "CREATE MATERIALIZED VIEW v WITH (RETAIN='10d') AS SELECT k, v, ts FROM s",
          "CREATE STREAM copy (k STRING) WITH (TYPE='memory', RETAIN='1d')");
      append(database, 180_000, 100, Fuzzing.random(3));
      database.run(
          "CREATE QUERY q AS INSERT INTO copy SELECT STREAM k FROM v",
          "CREATE MATERIALIZED VIEW n AS SELECT COUNT(*) AS n FROM v");
      directory = StoreFile.crashImage(directory, root.resolve("while-copying"));
    }
    try (Database database = new Database(directory, settings)) {
      assertThat(database.rows("SELECT n FROM n")).containsExactly("180000");
      database.run("INSERT INTO s VALUES ('a', 1, TIMESTAMP '1971-01-01 00:00:00')");
      database.awaitRows("SELECT n FROM n", "1");
      database.awaitRows(
          "SELECT id, problem FROM sys.queries WHERE backlog > 0 OR state = 'failed'");
      directory = StoreFile.crashImage(directory, root.resolve("expired"));
    }
    try (Database database = new Database(directory, settings)) {
      database.awaitRows("SELECT n, k FROM n, v", "1|a");
      database.awaitRows(
          "SELECT id, problem FROM sys.queries WHERE backlog > 0 OR state = 'failed'");
      assertThat(database.rows("SELECT COUNT(*) FROM copy")).containsExactly("180001");
    }
  }

  @Test
  void aViewWaitsForADiskThatFailsAndADamagedSegmentIsAnError() throws Exception {
    Path directory = root.resolve("data");
    Map<String, ?> settings = Map.of("maxQueryState", "2MiB");
    try (Database database = new Database(directory, settings)) {
      database.run(
          STREAM,
          "CREATE MATERIALIZED VIEW totals AS " + TOTALS,
          "CREATE MATERIALIZED VIEW events AS SELECT k FROM s");
      Path obstacle =
          Files.createFile(
              Files.createDirectories(directory.resolve("segments")).resolve("totals-2"));
      append(database, 10_000, 10_000, Fuzzing.random(4));
      assertThat(database.warningsOf("SELECT * FROM totals"))
          .singleElement()
          .asString()
          .contains("waiting for the disk");
      assertThat(database.rows("SELECT state FROM sys.queries WHERE id = 'totals'"))
          .containsExactly("waiting");
      Files.delete(obstacle);
      database.awaitRows("SELECT SUM(n), COUNT(DISTINCT k) = COUNT(*) FROM totals", "10000|true");
      assertThat(database.rows("SELECT COUNT(*) FROM events")).containsExactly("10000");
    }
    for (Path file : segmentsOf(directory, "events")) {
      Files.write(file, new byte[(int) Files.size(file)]);
    }
    try (Database database = new Database(directory, settings)) {
      Results.assertFails("58031", () -> database.rows("SELECT k FROM events"))
          .hasMessageContaining("damaged");
    }
  }

  @Test
  void aStoppedViewKeepsItsRowsAndGoesOnByItself() throws Exception {
    Path directory = root.resolve("data");
    Path sink = root.resolve("counts.json");
    Map<String, ?> settings =
        Map.of("maxQueryState", "2MiB", "checkpointInterval", "1h", "filesDir", root);
    try (Database database = new Database(directory, settings)) {
      database.run(STREAM, "CREATE MATERIALIZED VIEW totals AS " + TOTALS);
      append(database, 8000, 8000, Fuzzing.random(5));
      assertThat(database.rows("SELECT SUM(n) FROM totals")).containsExactly("8000");
    }
    try (Database database = new Database(directory, settings)) {
      database.run(
          "CREATE SINK counts WITH (TYPE='file', DATASOURCE='counts.json')",
          "CREATE QUERY q AS INSERT INTO counts SELECT STREAM n FROM totals WHERE k = 'a'",
          "INSERT INTO s VALUES ('a', 1, " + time + ")");
      await().until(() -> Files.exists(sink) && Files.size(sink) > 0);
      Map<Path, byte[]> files = new HashMap<>();
      for (Path file : segmentsOf(directory, "totals")) {
        files.put(file, Files.readAllBytes(file));
        Files.write(file, new byte[0]);
      }
      append(database, 1000, 8000, Fuzzing.random(5));
      database.awaitRows("SELECT state FROM sys.queries WHERE id = 'totals'", "failed");
      for (Map.Entry<Path, byte[]> file : files.entrySet()) {
        Files.write(file.getKey(), file.getValue());
      }
      database.awaitRows("SELECT SUM(n) FROM totals", "9001");
      database.run("INSERT INTO s VALUES ('a', 1, " + time + ")");
      await().until(() -> Files.readString(sink).contains("2"));
    }
    // Its reader went back to a checkpoint too, but repeats nothing.
    assertThat(Files.readAllLines(sink)).containsExactly("{\"n\":1}", "{\"n\":2}");
  }

  @Test
  void aStoppedViewHoldsItsJournalOnlySoFar() throws Exception {
    Path directory = root.resolve("data");
    try (Database database = new Database(directory, Map.of())) {
      database.run(
          STREAM.replace("'1d'", "1"),
          "CREATE MATERIALIZED VIEW latest AS SELECT k, v FROM s#unique(k)",
          "CREATE STREAM copy (k STRING) WITH (TYPE='memory')",
          "CREATE QUERY q AS INSERT INTO copy SELECT STREAM k FROM latest",
          "INSERT INTO s VALUES ('first', 1, 0)");
      assertThat(database.rows("SELECT k FROM latest")).containsExactly("first");
    }
    Map<String, ?> settings = Map.of("maxQueryState", "16KiB", "maxStoppedBacklog", 2000);
    try (Database database = new Database(directory, settings)) {
      append(database, 3000, 1_000_000, Fuzzing.random(6));
      database.awaitRows(
          "SELECT id FROM sys.queries WHERE problem LIKE '%max-query-state%max-stopped-backlog%'",
          "latest");
      awaitTrimmed(directory, 1000);
    }
    try (Database database = new Database(directory, Map.of("maxStoppedBacklog", 2000))) {
      assertThat(database.rows("SELECT k FROM latest")).containsExactly("first");
      assertThat(database.warningsOf("SELECT k FROM latest"))
          .singleElement()
          .asString()
          .contains("has stopped", "no longer reaches back");

      // Nor does its reader, which cannot start without it.
      append(database, 1500, 1_000_000, Fuzzing.random(6));
      awaitTrimmed(directory, 4000);
    }
  }

  @Test
  void aGroupComesBackWithTheSpellingOfItsKey() throws SQLException {
    try (Database database = new Database(Map.of("maxQueryState", "2MiB"))) {
      database.run(
          STREAM,
          "CREATE MATERIALIZED VIEW v AS SELECT k, CAST(d AS STRING) AS d, COUNT(*) AS n FROM"
              + " (SELECT k, v * 0e0 AS d FROM s) GROUP BY k, d",
          "INSERT INTO s VALUES ('a', -1, 0)");
      append(database, 7000, 1_000_000, Fuzzing.random(8));
      database.run("INSERT INTO s VALUES ('a', 1, " + time + ")");

      assertThat(database.rows("SELECT d, n FROM v WHERE k = 'a'")).containsExactly("-0.0|2");
    }
  }

  @Test
  void windowsOverAViewThatHasEndedCloseOnTheWay() throws SQLException {
    try (Database database = new Database(root.resolve("data"), Map.of("maxQueryState", "2MiB"))) {
      database.run(STREAM, "CREATE MATERIALIZED VIEW events AS SELECT k, v, ts FROM s");
      append(database, 20_000, 1_000_000, Fuzzing.random(9));
      database.run(
          "ADVANCE STREAM s TO END",
          "CREATE MATERIALIZED VIEW minutes AS " + windows("events", "ts", "MINUTE"));

      check(database, List.of(new View("minutes", "", windows("s", "ts", "MINUTE"))));
    }
  }

  @Test
  void aRollupIsNotRebuiltFromAViewThatHasDroppedRows() throws Exception {
    Path directory = root.resolve("data");
    try (Database database = new Database(directory, Map.of("checkpointInterval", "10ms"))) {
      database.run(
          STREAM,
          "CREATE MATERIALIZED VIEW minutes WITH (RETAIN='5m') AS " + WINDOWS,
          "CREATE MATERIALIZED VIEW passed AS SELECT * FROM minutes",
          "CREATE MATERIALIZED VIEW hours AS " + windows("passed", "t", "HOUR"),
          "INSERT INTO s VALUES ('a', 1, 0)",
          "INSERT INTO s VALUES ('a', 2, 7200000)",
          "INSERT INTO s VALUES ('a', 3, 7260000)");
      assertThat(database.rows("SELECT v FROM hours")).containsExactly("1");
    }
    // The view is rebuilt, and begins another journal of its changes.
    StoreFile.run(
        directory, "UPDATE checkpoint SET data = x'00' WHERE owner = 2 AND generation > 0");

    try (Database database = new Database(directory, Map.of())) {
      assertThat(database.rows("SELECT v FROM passed")).containsExactly("2");
      assertThat(database.rows("SELECT v FROM hours")).containsExactly("1");
      assertThat(database.warningsOf("SELECT v FROM hours"))
          .singleElement()
          .asString()
          .contains("has stopped", "no longer reaches back");
    }
  }

  @Test
  void theWallClockClosesAWindowOverAViewThatHasNoneOpen() throws SQLException {
    try (Database database = new Database()) {
      database.run(
          "CREATE STREAM s (v BIGINT) WITH (TYPE='memory')",
          "CREATE MATERIALIZED VIEW fine AS SELECT window_start() AS t, SUM(v) AS v FROM s GROUP BY"
              + " TUMBLINGWINDOW(ms, 10)",
          "CREATE MATERIALIZED VIEW passed AS SELECT * FROM fine WHERE v > 0",
          "CREATE MATERIALIZED VIEW coarse AS SELECT SUM(v) AS v FROM passed GROUP BY TUMBLE(t,"
              + " INTERVAL '0.4' SECOND)",
          "INSERT INTO s VALUES (1), (2)");
      database.awaitRows("SELECT v FROM coarse", "3");
    }
  }

  @Test
  void aWindowOverAnyFloorClosesWithItsUnit() throws SQLException {
    Random random = Fuzzing.random(7);
    try (Database database = new Database()) {
      database.run(STREAM);
      List<View> views = new ArrayList<>();
      for (String unit : List.of("DAY", "WEEK", "MONTH", "QUARTER", "YEAR")) {
        String floors =
            "SELECT 1 AS k, FLOOR(ts TO %1$s) AS t, SUM(v) AS v FROM s GROUP BY FLOOR(ts TO %1$s)"
                .formatted(unit);
        database.run(
            "CREATE MATERIALIZED VIEW by_" + unit + " AS " + floors,
            "CREATE MATERIALIZED VIEW final_"
                + unit
                + " AS "
                + windows("by_" + unit, "t", "SECOND"));
        views.add(
            new View(
                "final_" + unit,
                "",
                "SELECT * FROM (%1$s) WHERE t < (SELECT MAX(t) FROM (%1$s))".formatted(floors)));
      }
      for (int event = 0; event < 300; event++) {
        time += random.nextInt(400_000_000);
        database.run("INSERT INTO s VALUES ('a', %d, %d)".formatted(event, time));
      }
      check(database, views);
    }
  }

  @Test
  void aStoredViewGoesOnWithARetainThatWouldNowBeRefused() throws SQLException {
    Path directory = root.resolve("data");
    String view = "CREATE OR REPLACE MATERIALIZED VIEW totals WITH (RETAIN='1') AS " + TOTALS;
    try (Database database = new Database(directory, Map.of())) {
      database.run(
          STREAM,
          "CREATE MATERIALIZED VIEW totals AS " + TOTALS,
          "INSERT INTO s VALUES ('a', 1, 1)");
    }
    StoreFile.run(
        directory,
        "UPDATE catalog SET sql = replace(sql, 'totals AS', 'totals WITH (RETAIN=''1'') AS')");
    try (Database database = new Database(directory, Map.of())) {
      database.run(
          view,
          "ALTER STREAM s ADD COLUMN note STRING",
          "INSERT INTO s (k, v, ts) VALUES ('b', 1, 2)");
      assertThat(database.rows("SELECT k FROM totals ORDER BY k")).containsExactly("a", "b");
      database.assertRefused("42P17", view.replace("totals", "other"));
    }
  }

  @Test
  void aPlainViewIsStoredAndListedAsAView() throws SQLException {
    Path directory = root.resolve("data");
    try (Database database = new Database(directory, Map.of())) {
      database.run(
          STREAM,
          "CREATE VIEW z (name, n, highest) AS " + TOTALS,
          "CREATE MATERIALIZED VIEW a AS SELECT name, n FROM z",
          "INSERT INTO s VALUES ('a', 5, 1)");
    }
    try (Database database = new Database(directory, Map.of())) {
      database.run("INSERT INTO s VALUES ('a', 4, 2)");
      assertThat(database.rows("SELECT a.n, highest FROM a JOIN z USING (name)"))
          .containsExactly("2|5");
      assertThat(
              Results.rows(
                  database
                      .connection()
                      .getMetaData()
                      .getTables(null, null, null, new String[] {"VIEW"}),
                  "TABLE_NAME"))
          .containsExactly("a", "z");
    }
  }

  /** Waits until the journal of the first stream has lost so many events. */
  private static void awaitTrimmed(Path directory, long events) {
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                StoreFile.entries(directory).getOrDefault("1", List.of()).stream()
                    .allMatch(entry -> entry.firstEvent() >= events));
  }

  private static String windows(String input, String time, String unit) {
    return "SELECT k, window_start AS t, SUM(v) AS v FROM TABLE(TUMBLE(%s, DESCRIPTOR(%s), INTERVAL '1' %s)) GROUP BY k, window_start, window_end"
        .formatted(input.startsWith("(") ? input : "TABLE " + input, time, unit);
  }

  private static void check(Database database, List<View> views) throws SQLException {
    for (View view : views) {
      assertThat(database.warningsOf("SELECT COUNT(*) FROM " + view.name)).isEmpty();
      Multiset<String> actual = HashMultiset.create(database.rows("SELECT * FROM " + view.name));
      Multiset<String> expected = HashMultiset.create(database.rows(view.expected));
      assertThat(expected).as(view.name).isNotEmpty();
      assertThat(Iterables.limit(Multisets.difference(actual, expected), 5))
          .as("too many in %s", view.name)
          .isEmpty();
      assertThat(Iterables.limit(Multisets.difference(expected, actual), 5))
          .as("missing in %s", view.name)
          .isEmpty();
    }
  }

  private void append(Database database, int rows, int keys, Random random) throws SQLException {
    try (Appender appender = database.appender("s")) {
      for (int row = 1; row <= rows; row++) {
        time += 1 + random.nextInt(1000);
        appender
            .append("key-" + random.nextInt(keys))
            .append(random.nextInt(1000))
            .append(time)
            .endRow();
        if (row % (rows > 100_000 ? 20 * ROWS_PER_BATCH : ROWS_PER_BATCH) == 0) {
          appender.flush();
        }
      }
    }
  }

  private static List<Path> segmentsOf(Path directory, String owner) throws IOException {
    return StoreFile.segments(directory).stream()
        .filter(file -> file.toString().matches(".*\\W" + owner + "-\\d+\\W\\d+\\.parquet"))
        .toList();
  }
}
