package io.sluice.tck.sql;

import static io.sluice.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.sluice.jdbc.Appender;
import io.sluice.tck.Results;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** NOW() in views. Under the real clock, events are dated so that they flip in a moment. */
class TemporalViewsTest {
  private static final String STREAM =
      "CREATE STREAM s (k STRING, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts', RETAIN='1d')";
  private static final String RECENT =
      "CREATE MATERIALIZED VIEW recent AS SELECT k, ts FROM s WHERE ts > NOW() - INTERVAL '5'"
          + " MINUTE";
  private static final String COUNTS =
      "CREATE MATERIALIZED VIEW counts AS SELECT COUNT(*) AS n FROM recent";
  private static final long SPAN = Duration.ofMinutes(5).toMillis();

  @TempDir Path root;

  @Test
  void readersFollowTheClockWithNoEventAndNoSelect() throws Exception {
    try (Database database = new Database()) {
      database.run(
          STREAM,
          "CREATE MATERIALIZED VIEW silent AS SELECT k, NOW() AS noticed FROM s GROUP BY k"
              + " HAVING MAX(ts) <= NOW() - INTERVAL '5' MINUTE");
      try (ResultSet changes =
          database.query("SELECT IRSTREAM k, UNIX_MILLIS(noticed) FROM silent")) {
        long flip = insert(database, "a", 100);
        assertThat(changes.next()).isTrue();
        long noticed = changes.getLong(3);
        assertThat(noticed).isGreaterThanOrEqualTo(flip);
        insert(database, "a", SPAN);
        assertThat(changes.next()).isTrue();
        assertThat(changes.getLong(3)).isEqualTo(noticed);
      }
      assertThat(database.rows("SELECT * FROM silent")).isEmpty();
    }
  }

  @Test
  void aSelectIsTrueAtItsMomentAlsoThroughAnotherView() throws Exception {
    try (Database database = new Database()) {
      database.run(STREAM, RECENT, COUNTS);
      database.rows("SELECT n FROM counts");
      long first = System.currentTimeMillis() + 100;
      int count = 200;
      try (Appender rows = database.appender("s")) {
        for (int row = 0; row < count; row++) {
          rows.append("a").append(Instant.ofEpochMilli(first + row - SPAN)).endRow();
        }
      }
      for (long left = count; left > 0; ) {
        long before = System.currentTimeMillis();
        left = Long.parseLong(database.rows("SELECT n FROM counts").get(0));
        long after = System.currentTimeMillis();
        assertThat(left)
            .isBetween(
                Math.min(count, first + count - 1 - after),
                Math.max(0, first + count - 1 - before));
      }
    }
  }

  @Test
  void aCrashNeitherKeepsARowNorGivesAChangeTwice() throws Exception {
    Path directory = root.resolve("data");
    try (Database database = new Database(directory, Map.of("clock", "2024-01-01T00:00:00Z"))) {
      database.run(
          STREAM,
          RECENT,
          COUNTS,
          "CREATE STREAM log (op STRING, k STRING) WITH (TYPE='memory', RETAIN='1d')",
          "CREATE QUERY q AS INSERT INTO log SELECT IRSTREAM k FROM recent",
          "INSERT INTO s VALUES ('gone', NOW())",
          "ADVANCE CLOCK BY INTERVAL '5' MINUTE",
          "INSERT INTO s VALUES ('going', NOW() - INTERVAL '4' MINUTE)",
          "INSERT INTO s VALUES ('stays', NOW())");
      directory = StoreFile.crashImage(directory, root.resolve("crashed"));
    }
    try (Database database = new Database(directory, Map.of("clock", "2024-01-01T00:07:00Z"))) {
      assertThat(database.rows("SELECT n FROM counts")).containsExactly("1");
      assertThat(database.rows("SELECT k FROM recent")).containsExactly("stays");
      database.run("INSERT INTO s VALUES ('last', NOW())");
      assertThat(database.rows("SELECT op, k FROM log"))
          .containsExactly("+|gone", "-|gone", "+|going", "+|stays", "-|going", "+|last");
    }
  }

  @Test
  void aCrashChangesNoStamp() throws Exception {
    Map<String, String> seldom = Map.of("checkpointInterval", "1h");
    List<String> views = List.of("silent", "old", "seen", "peaks");
    Map<String, List<String>> before = new HashMap<>();
    Path directory = root.resolve("data");
    try (Database database = new Database(directory, seldom)) {
      database.run(
          STREAM,
          "CREATE MATERIALIZED VIEW silent AS SELECT k, NOW() AS stamp FROM s GROUP BY k"
              + " HAVING MAX(ts) <= NOW() - INTERVAL '5' MINUTE",
          "CREATE MATERIALIZED VIEW old AS SELECT NOW() AS stamp FROM s WHERE ts <= NOW() -"
              + " INTERVAL '5' MINUTE",
          "CREATE MATERIALIZED VIEW seen AS SELECT k, NOW() AS stamp FROM s",
          "CREATE MATERIALIZED VIEW peaks AS SELECT k, MIN(NOW()) AS began, NOW() AS stamp FROM s"
              + " GROUP BY k",
          "CREATE STREAM log (op STRING, stamp DATETIME) WITH (TYPE='memory', RETAIN='1d')",
          "CREATE QUERY q AS INSERT INTO log SELECT IRSTREAM stamp FROM silent",
          "CREATE QUERY r AS INSERT INTO log SELECT IRSTREAM stamp FROM old");
      insert(database, "a", 100);
      insert(database, "a", 150);
      insert(database, "b", 200);
      database.awaitRows("SELECT COUNT(*) FROM old", "3");
      database.awaitRows("SELECT SUM(CASE op WHEN '+' THEN 1 ELSE -1 END) FROM log", "5");
      for (String name : Iterables.concat(views, List.of("log"))) {
        before.put(name, database.rows("SELECT * FROM " + name));
      }
      directory = StoreFile.crashImage(directory, root.resolve("crashed"));
    }
    try (Database database = new Database(directory, seldom)) {
      for (String view : views) {
        assertThat(database.rows("SELECT * FROM " + view))
            .as(view)
            .containsExactlyInAnyOrderElementsOf(before.get(view));
      }
      insert(database, "a", SPAN);
      // Its row leaves with the stamp that the log has, and nothing else has been written.
      database.awaitRows("SELECT COUNT(*) FROM log", String.valueOf(before.get("log").size() + 1));
      String stamp =
          before.get("silent").stream().filter(row -> row.startsWith("a|")).findAny().orElseThrow();
      assertThat(database.rows("SELECT LAST_VALUE(op), LAST_VALUE(stamp) FROM log"))
          .containsExactly(stamp.replace("a|", "-|"));
    }
  }

  @Test
  void closedWindowsLeaveAfterTheEndOfTheInputAndARestart() throws Exception {
    Path directory = root.resolve("data");
    try (Database database = new Database(directory, Map.of())) {
      database.run(
          STREAM,
          "CREATE MATERIALIZED VIEW v AS SELECT k, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE s,"
              + " DESCRIPTOR(ts), INTERVAL '0.1' SECOND)) WHERE window_end > NOW() - INTERVAL '5'"
              + " MINUTE GROUP BY k, window_start, window_end");
      insert(database, "going", 200);
      insert(database, "stays", SPAN);
      database.run("ADVANCE STREAM s TO END");
      assertThat(database.rows("SELECT * FROM v")).contains("stays|1");
    }
    try (Database database = new Database(directory, Map.of())) {
      database.awaitRows("SELECT * FROM v", "stays|1");
    }
  }

  @Test
  void aCutoffFromASubqueryMovesAlsoPastAJoin() throws Exception {
    String cutoff = "(SELECT k, NOW() - INTERVAL '5' MINUTE AS cutoff FROM s WHERE k <> 'alone') c";
    List<String> queries =
        List.of(
            "SELECT s.k FROM s JOIN " + cutoff + " ON s.k = c.k WHERE ts > cutoff",
            "SELECT s.k FROM s JOIN " + cutoff + " ON s.k = c.k AND ts > cutoff",
            "SELECT k FROM (SELECT s.k, ts > cutoff AS fresh FROM s LEFT JOIN "
                + cutoff
                + " ON s.k = c.k) WHERE fresh");
    try (Database database = new Database()) {
      database.run(STREAM);
      for (String query : queries) {
        database.run("CREATE MATERIALIZED VIEW v" + queries.indexOf(query) + " AS " + query);
      }
      insert(database, "going", 200);
      insert(database, "stays", SPAN);
      insert(database, "alone", SPAN);
      for (int view = 0; view < queries.size(); view++) {
        database.awaitRows("SELECT k FROM v" + view, "stays");
      }
    }
  }

  @Test
  void aKeyedTableLosesTheRowsThatTheClockTakes() throws Exception {
    String url = "jdbc:h2:mem:" + UUID.randomUUID();
    try (Connection outside = DriverManager.getConnection(url, "sa", "");
        Statement table = outside.createStatement();
        Database database = new Database()) {
      table.execute("CREATE TABLE totals (n BIGINT PRIMARY KEY)");
      database.run(
          STREAM,
          RECENT,
          COUNTS,
          "CREATE CONNECTION db WITH (TYPE='jdbc', URL='" + url + "', USERNAME='sa')",
          "CREATE SINK totals WITH (TYPE='jdbc', CONF_KEY='db', DATASOURCE='totals', KEY='n')",
          "CREATE QUERY q AS INSERT INTO totals SELECT STREAM n FROM counts");
      insert(database, "going", 200);
      insert(database, "stays", SPAN);
      insert(database, "too", SPAN);
      await()
          .atMost(Duration.ofMinutes(2))
          .pollDelay(Duration.ofMillis(200))
          .untilAsserted(
              () ->
                  assertThat(Results.rest(table.executeQuery("SELECT n FROM totals")))
                      .containsExactly("2"));
    }
  }

  /** Inserts an event that is five minutes old in so many milliseconds, and gives that moment. */
  private static long insert(Database database, String key, long millis) throws SQLException {
    long flip = System.currentTimeMillis() + millis;
    database.run("INSERT INTO s VALUES ('%s', %d)".formatted(key, flip - SPAN));
    return flip;
  }
}
