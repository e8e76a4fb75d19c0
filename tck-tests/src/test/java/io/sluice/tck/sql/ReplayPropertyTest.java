package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.sluice.jdbc.Appender;
import io.sluice.tck.Results;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A replay that begins in the middle of history, against a plain SELECT of all the events. */
class ReplayPropertyTest {
  private static final long LONGEST_GAP = 3000;

  /** Each has the start and the end of its windows, and then a sum. */
  private static final List<String> QUERIES =
      List.of(
          sums("TUMBLE(TABLE s, DESCRIPTOR(ts), INTERVAL '10' SECOND)"),
          sums("HOP(TABLE s, DESCRIPTOR(ts), INTERVAL '4' SECOND, INTERVAL '10' SECOND)"),
          sums("CUMULATE(TABLE s, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '20' SECOND)"),
          sums("SESSION(TABLE s, DESCRIPTOR(ts), INTERVAL '2' SECOND)"),
          sums(
              "TUMBLE((SELECT window_start AS ts, SUM(v) AS v FROM TABLE(TUMBLE(TABLE s,"
                  + " DESCRIPTOR(ts), INTERVAL '5' SECOND)) GROUP BY window_start, window_end),"
                  + " DESCRIPTOR(ts), INTERVAL '20' SECOND)"));

  @Test
  void givesEveryOpenWindowWholeUnlessItsBeginningIsLost() throws Exception {
    for (int seed = 0; seed < 6; seed++) {
      Random random = new Random(seed);
      List<Long> times = times(random);
      int cut = random.nextInt(20, 40);
      int kept = seed % 2 == 0 ? 1000 : random.nextInt(1, 12);
      long lost = kept < cut ? times.get(cut - kept - 1) : Long.MIN_VALUE / 2;
      try (Database db = new Database()) {
        db.run(stream("s", kept), stream("whole", 1000));
        insert(db, "whole", times, random);
        insert(db, "s", times.subList(0, cut), random);
        Thread.sleep(5);
        List<ResultSet> replays = new ArrayList<>();
        for (String query : QUERIES) {
          replays.add(db.query(replaying(query).replaceFirst("SELECT", "SELECT STREAM")));
        }
        insert(db, "s", times.subList(cut, times.size()), random);
        db.run("ADVANCE STREAM s TO END");
        for (int index = 0; index < QUERIES.size(); index++) {
          String query = QUERIES.get(index);
          long firstStart = lost + 1 + (query.contains("SESSION") ? 2000 : 0);
          assertThat(Results.rest(replays.get(index)))
              .as("seed %d: %s", seed, query)
              .isEqualTo(expected(db, query, firstStart, times.get(cut - 1)));
        }
      }
    }
  }

  @Test
  void viewKeepsItsBoundsAcrossRestarts(@TempDir Path directory) throws Exception {
    Random random = new Random(7);
    List<Long> times = times(random);
    String query = QUERIES.get(1);
    try (Database db = new Database(directory, Map.of())) {
      db.run(stream("s", 1000), stream("whole", 1000));
      insert(db, "whole", times, random);
      insert(db, "s", times.subList(0, 30), random);
    }
    try (Database db = new Database(directory, Map.of())) {
      db.run("CREATE MATERIALIZED VIEW recent AS " + replaying(query));
      db.run(
          "ALTER STREAM s SET (RETAIN=2)", "CREATE MATERIALIZED VIEW cut AS " + replaying(query));
    }
    try (Database db = new Database(directory, Map.of())) {
      insert(db, "s", times.subList(30, times.size()), random);
      db.run("ADVANCE STREAM s TO 1000000");
      assertThat(db.rows("SELECT * FROM recent ORDER BY 2"))
          .isEqualTo(expected(db, query, Long.MIN_VALUE, times.get(29)));
      assertThat(db.rows("SELECT * FROM cut ORDER BY 2"))
          .isEqualTo(expected(db, query, times.get(27) + 1, times.get(29)));
    }
  }

  @Test
  void findsTheBeginningOfAWindowInSegments(@TempDir Path directory) throws Exception {
    try (Database db = new Database(directory, Map.of())) {
      db.run(stream("s", 100_000));
      try (Appender appender = db.appender("s")) {
        for (long time = 0; time < 35_000; time++) {
          appender.append(1L).append(time).endRow();
        }
      }
    }
    try (Database db = new Database(directory, Map.of())) {
      ResultSet replay =
          db.query(replaying(QUERIES.get(0)).replaceFirst("SELECT", "SELECT STREAM"));
      db.run("INSERT INTO s VALUES (1, 39999), (1, 40000)");
      assertThat(Results.take(replay, 1)).containsExactly("30000|40000|5001");
      assertThat(db.count("rows_in")).isLessThan(15_000);
    }
  }

  @Test
  void goesBackToAnIntervalThatIsStillAlive() throws Exception {
    try (Database db = new Database()) {
      db.run(
          "CREATE STREAM s (v BIGINT, ts DATETIME, e DATETIME) WITH (TYPE='memory', TIMESTAMP='ts',"
              + " END_TIMESTAMP='e', EVENT_MODEL='interval')",
          "INSERT INTO s VALUES (1, 1000, 25000)",
          "INSERT INTO s VALUES (2, 12000, 13000)",
          "INSERT INTO s VALUES (4, 21000, 22000)");
      Thread.sleep(5);
      ResultSet replay =
          db.query(replaying(QUERIES.get(0)).replaceFirst("SELECT", "SELECT STREAM"));
      db.run("ADVANCE STREAM s TO END");
      assertThat(Results.rest(replay)).containsExactly("20000|30000|5");
    }
  }

  @Test
  void warnsWheneverEventsThatItAsksForAreGone() throws Exception {
    String replay = "SELECT STREAM v FROM s /*+ REPLAY('1h') */ LIMIT 1";
    try (Database db = new Database()) {
      db.run(stream("s", 2), "INSERT INTO s VALUES (1, 1), (2, 2)");
      assertThat(db.warningsOf(replay)).isEmpty();
      db.run("INSERT INTO s VALUES (3, 3)");
      assertThat(db.warningsOf(replay))
          .singleElement()
          .asString()
          .contains("partial", "last 2 events");
      db.run("ALTER STREAM s SET (RETAIN='1ms')");
      db.awaitRows("SELECT v FROM s");
      db.run("ALTER STREAM s SET (RETAIN='10m')", "INSERT INTO s VALUES (4, 4)");
      assertThat(db.warningsOf(replay)).singleElement().asString().contains("partial", "10m");
    }
  }

  private static String sums(String window) {
    return "SELECT UNIX_MILLIS(window_start) AS a, UNIX_MILLIS(window_end) AS b, SUM(v) AS total"
        + " FROM TABLE("
        + window
        + ") GROUP BY window_start, window_end";
  }

  private static String replaying(String query) {
    return query.replace("TABLE s", "TABLE s /*+ REPLAY('1ms') */");
  }

  private static List<String> expected(Database db, String query, long firstStart, long cti)
      throws SQLException {
    return db.rows(
        "SELECT * FROM (%s) WHERE a >= %d AND b > %d ORDER BY b"
            .formatted(query.replace("TABLE s", "TABLE whole"), firstStart, cti));
  }

  private static String stream(String name, int kept) {
    return "CREATE STREAM %s (v BIGINT, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts', RETAIN=%d)"
        .formatted(name, kept);
  }

  private static List<Long> times(Random random) {
    return Stream.iterate(0L, time -> time + 1 + random.nextLong(LONGEST_GAP)).limit(60).toList();
  }

  private static void insert(Database db, String stream, List<Long> times, Random random)
      throws SQLException {
    for (List<Long> batch : Lists.partition(times, random.nextInt(1, 8))) {
      db.run(
          "INSERT INTO "
              + stream
              + " VALUES "
              + batch.stream()
                  .map(time -> "(" + time + ", " + time + ")")
                  .collect(Collectors.joining(", ")));
    }
  }
}
