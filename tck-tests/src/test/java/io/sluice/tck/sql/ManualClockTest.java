package io.sluice.tck.sql;

import static io.sluice.tck.Results.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Results;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No test here waits: what is due has happened when a statement returns. */
class ManualClockTest {
  private static final Map<String, String> MANUAL = Map.of("clock", "manual");
  private static final String COUNTS =
      "CREATE MATERIALIZED VIEW counts AS SELECT STREAM window_end, COUNT(*) AS n FROM"
          + " TABLE(TUMBLE(TABLE s, DESCRIPTOR(%s), INTERVAL '1' MINUTE)) GROUP BY window_start,"
          + " window_end";

  private Database db;

  @BeforeEach
  void open() throws SQLException {
    db = new Database(MANUAL);
    db.run("CREATE STREAM s (v BIGINT) WITH (TYPE='memory')");
  }

  @AfterEach
  void close() throws SQLException {
    db.close();
  }

  @Test
  void movesOnlyWhenItIsAdvancedAndForItsOwnEngine() throws SQLException {
    try (Database other = new Database(Map.of("clock", "2040-02-29T12:00:00+02:00"))) {
      assertThat(now(db)).isEqualTo("2024-01-01T00:00:00Z");
      db.run("ADVANCE CLOCK BY INTERVAL '5' MINUTE");
      assertThat(now(db)).isEqualTo("2024-01-01T00:05:00Z");
      db.run("ADVANCE CLOCK BY INTERVAL '2' MONTH");
      assertThat(now(db)).isEqualTo("2024-03-01T00:05:00Z");
      db.run("ADVANCE CLOCK TO TIMESTAMP '2025-01-01 00:00:00'");
      try (PreparedStatement to = db.connection().prepareStatement("ADVANCE CLOCK TO ?");
          PreparedStatement by =
              db.connection().prepareStatement("ADVANCE CLOCK BY ? * INTERVAL '1' SECOND")) {
        to.setObject(1, Instant.parse("2026-01-01T00:00:00Z"));
        to.execute();
        by.setInt(1, 90);
        by.execute();
      }
      assertThat(now(db)).isEqualTo("2026-01-01T00:01:30Z");
      assertThat(now(other)).isEqualTo("2040-02-29T10:00:00Z");
    }
  }

  @Test
  void refusesWhatItCannotDo() throws SQLException {
    db.assertRefused("22000", "ADVANCE CLOCK BY INTERVAL '-1' SECOND")
        .hasMessageContaining("cannot go back");
    db.assertRefused("42000", "ADVANCE CLOCK BY 5000").hasMessageContaining("by an interval");
    db.assertRefused("22000", "ADVANCE CLOCK TO NULL").hasMessageContaining("NULL");
    db.assertRefused("22000", "ADVANCE CLOCK TO 'soon'").hasMessageContaining("soon");
    assertThat(now(db)).isEqualTo("2024-01-01T00:00:00Z");
    try (Database real = new Database()) {
      real.assertRefused("42809", "ADVANCE CLOCK BY INTERVAL '1' SECOND")
          .hasMessageContaining("clock=manual");
    }
    assertFails("08001", () -> new Database(Map.of("clock", "noon")))
        .hasMessageContaining("clock is 'noon'");
    assertFails("08001", () -> DriverManager.getConnection("jdbc:sluice:mem:t;clock=manual"))
        .hasMessageContaining("misplaced");
  }

  @Test
  void nowIsTheClocksTimeEverywhere() throws SQLException {
    db.run(
        "CREATE STREAM stamps (what STRING, t DATETIME) WITH (TYPE='memory')",
        "CREATE QUERY q AS INSERT INTO stamps SELECT STREAM 'query', NOW() FROM s",
        "CREATE MATERIALIZED VIEW v AS SELECT STREAM v, NOW() AS t FROM s",
        "ADVANCE CLOCK TO 2000000000000",
        "INSERT INTO s VALUES (1)",
        "INSERT INTO stamps VALUES ('insert', NOW())");

    assertThat(db.rows("SELECT what, UNIX_MILLIS(t), UNIX_MILLIS(rowtime) FROM stamps"))
        .containsExactly("query|2000000000000|2000000000000", "insert|2000000000000|2000000000000");
    assertThat(db.rows("SELECT UNIX_MILLIS(t) FROM v")).containsExactly("2000000000000");
  }

  @Test
  void closesAWindowOnProcessingTimeAtItsEnd() throws SQLException {
    db.run(COUNTS.formatted("rowtime"), "INSERT INTO s VALUES (1), (2)");
    db.run("ADVANCE CLOCK BY INTERVAL '59.999' SECOND");
    assertThat(db.rows("SELECT n FROM counts")).isEmpty();

    db.run("ADVANCE CLOCK BY INTERVAL '0.001' SECOND");
    assertThat(db.rows("SELECT n FROM counts")).containsExactly("2");
  }

  @Test
  void anIdleTimeoutCountsTheClocksTime() throws SQLException {
    db.run(
        "DROP STREAM s",
        "CREATE STREAM s (ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts', IDLE_TIMEOUT='1h')",
        COUNTS.formatted("ts"),
        "INSERT INTO s VALUES (30000)",
        "ADVANCE CLOCK BY INTERVAL '1' HOUR");
    assertThat(db.rows("SELECT n FROM counts")).isEmpty();

    db.run("ADVANCE CLOCK BY INTERVAL '30' SECOND");
    assertThat(db.rows("SELECT n FROM counts")).containsExactly("1");
  }

  @Test
  void endsThePeriodOfAClientsQuery() throws SQLException {
    try (ResultSet sums = db.query("SELECT /*+ EMIT_EVERY('1h') */ STREAM SUM(v) FROM s")) {
      db.run("INSERT INTO s VALUES (1)", "INSERT INTO s VALUES (2)");
      db.run("ADVANCE CLOCK BY INTERVAL '1' HOUR", "INSERT INTO s VALUES (4)");
      db.run("ADVANCE CLOCK BY INTERVAL '1' YEAR");

      assertThat(Results.take(sums, 2)).containsExactly("3", "7");
    }
  }

  @Test
  void retentionCountsTheClocksTime() throws SQLException {
    db.run(
        "ADVANCE CLOCK BY INTERVAL '50' YEAR",
        "ALTER STREAM s SET (RETAIN='1d')",
        "CREATE MATERIALIZED VIEW v WITH (RETAIN='1h') AS SELECT STREAM v FROM s",
        "INSERT INTO s VALUES (1)",
        "ADVANCE CLOCK BY INTERVAL '23' HOUR",
        "INSERT INTO s VALUES (2)");
    assertThat(db.rows("SELECT v FROM s")).containsExactly("1", "2");
    assertThat(db.rows("SELECT v FROM v")).containsExactly("2");

    db.run("ADVANCE CLOCK BY INTERVAL '2' HOUR");
    assertThat(db.rows("SELECT v FROM s")).containsExactly("2");
  }

  @Test
  void aJumpOfAYearStopsAtEachTimeAtWhichSomethingIsDue() throws SQLException {
    db.run(
        "CREATE MATERIALIZED VIEW silent AS SELECT STREAM v FROM s GROUP BY v"
            + " HAVING MAX(rowtime) <= NOW() - INTERVAL '10' DAY",
        "CREATE STREAM alarms (v BIGINT) WITH (TYPE='memory')",
        "CREATE QUERY q AS INSERT INTO alarms SELECT STREAM v FROM silent",
        "INSERT INTO s VALUES (1)",
        "ADVANCE CLOCK BY INTERVAL '0.005' SECOND",
        "INSERT INTO s VALUES (2)",
        "ADVANCE CLOCK BY INTERVAL '1' YEAR");

    assertThat(db.rows("SELECT v, UNIX_MILLIS(rowtime) - 1704067200000 FROM alarms"))
        .containsExactly("1|864000000", "2|864000005");
  }

  @Test
  void givesTheSameRowsHoweverItsWayIsCutIntoSteps() throws SQLException {
    Random random = new Random(5);
    List<Long> times = random.longs(25, 0, 600_000).sorted().boxed().toList();
    List<String> expected = new ArrayList<>();
    for (long end = 60_000; end <= 600_000; end += 60_000) {
      long until = end;
      long count = times.stream().filter(time -> time >= until - 60_000 && time < until).count();
      if (count > 0) {
        expected.add(count + "|" + end);
      }
    }
    db.run(
        COUNTS.formatted("rowtime"),
        "CREATE STREAM closed (n BIGINT) WITH (TYPE='memory')",
        "CREATE QUERY q AS INSERT INTO closed SELECT STREAM n FROM counts");
    long start = 1_704_067_200_000L;
    long now = 0;
    for (long time : times) {
      while (now < time) {
        now = random.nextBoolean() ? time : random.nextLong(now, time + 1);
        db.run("ADVANCE CLOCK TO " + (start + now));
      }
      db.run("INSERT INTO s VALUES (1)");
    }
    db.run("ADVANCE CLOCK BY INTERVAL '1' DAY");

    assertThat(db.rows("SELECT n, UNIX_MILLIS(rowtime) - " + start + " FROM closed"))
        .isEqualTo(expected);
  }

  @Test
  void aTableTakesItsDefaultsAndUpdatesFromTheClock() throws SQLException {
    db.run(
        "CREATE TABLE t (id BIGINT PRIMARY KEY, seen DATETIME DEFAULT NOW())",
        "INSERT INTO t (id) VALUES (1), (2)",
        "ADVANCE CLOCK BY INTERVAL '1' SECOND",
        "INSERT INTO t (id) VALUES (3)",
        "ADVANCE CLOCK BY INTERVAL '1' SECOND",
        "UPDATE t SET seen = NOW() WHERE id = 2");

    assertThat(db.rows("SELECT UNIX_MILLIS(seen) - 1704067200000 FROM t ORDER BY id"))
        .containsExactly("0", "2000", "1000");
  }

  @Test
  void aCommitReturnsAfterItsEffectsAndTheClockWaitsForIt() throws SQLException {
    db.run("CREATE TABLE t (v BIGINT)", "CREATE SUBSCRIPTION seen AS SELECT STREAM v FROM s");
    db.run("BEGIN", "INSERT INTO s VALUES (1)", "INSERT INTO t VALUES (1)");
    db.assertRefused("42809", "ADVANCE CLOCK BY INTERVAL '1' SECOND")
        .hasMessageContaining("commit");
    assertThat(db.rows("SELECT v FROM seen")).isEmpty();

    db.run("COMMIT");
    assertThat(db.rows("SELECT v FROM seen")).containsExactly("1");
  }

  @Test
  void aQueryThatWaitsForTheTablesHoldsUpNoOtherConnection() throws SQLException {
    db.run("CREATE TABLE t (v BIGINT)", "CREATE QUERY q AS INSERT INTO t SELECT STREAM v FROM s");
    String url = db.connection().getMetaData().getURL();
    try (Connection other = DriverManager.getConnection(url);
        Statement writer = other.createStatement()) {
      writer.execute("BEGIN");
      writer.execute("INSERT INTO t VALUES (1)");
      db.run("INSERT INTO s VALUES (2)");
      db.assertRefused("42809", "ADVANCE CLOCK BY INTERVAL '1' SECOND");
      assertThat(db.rows("SELECT v FROM t")).isEmpty();

      writer.execute("COMMIT");
      assertThat(db.rows("SELECT v FROM t ORDER BY v")).containsExactly("1", "2");
    }
  }

  @Test
  void aSubscriptionsRetentionCountsTheClocksTime() throws SQLException {
    db.run(
        "CREATE SUBSCRIPTION seen AS SELECT STREAM v FROM s",
        "INSERT INTO s VALUES (1)",
        "ADVANCE CLOCK BY INTERVAL '6' DAY",
        "INSERT INTO s VALUES (2)");
    assertThat(db.rows("SELECT v FROM seen")).containsExactly("1", "2");

    db.run("ADVANCE CLOCK BY INTERVAL '2' DAY");
    assertFails("72000", () -> Results.take(db.query("SELECT STREAM v FROM seen"), 1));
  }

  @Test
  void aStoredWindowClosesAfterARestart(@TempDir Path directory) throws SQLException {
    try (Database first = new Database(directory, MANUAL)) {
      first.run(
          "CREATE STREAM s (v BIGINT) WITH (TYPE='memory')",
          COUNTS.formatted("rowtime"),
          "INSERT INTO s VALUES (1)");
    }
    try (Database second = new Database(directory, Map.of("clock", "2024-01-01T00:00:30Z"))) {
      second.run("INSERT INTO s VALUES (2)", "ADVANCE CLOCK BY INTERVAL '30' SECOND");

      assertThat(second.rows("SELECT n FROM counts")).containsExactly("2");
    }
  }

  private static String now(Database engine) throws SQLException {
    try (ResultSet result = engine.query("SELECT NOW()")) {
      result.next();
      return result.getObject(1, Instant.class).toString();
    }
  }
}
