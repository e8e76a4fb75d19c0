package io.sluice.tck.sql;

import static io.sluice.tck.Results.rest;
import static io.sluice.tck.Results.take;
import static io.sluice.tck.Results.warnings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.jdbc.Appender;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where the past of a joined table ends, and what edits and limits make of a temporal join. */
class TemporalJoinsTest {
  private static final String STREAM =
      "CREATE STREAM s (k BIGINT, v BIGINT, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts',"
          + " RETAIN='1d')";
  private static final String TABLE = "CREATE TABLE t (id BIGINT PRIMARY KEY, a BIGINT, b BIGINT)";
  private static final String VIEW = "CREATE MATERIALIZED VIEW w AS SELECT id, a, b FROM t";
  private static final String AS_OF = "w FOR SYSTEM_TIME AS OF s.ts";
  private static final String TARGET =
      "CREATE STREAM target (v BIGINT, x BIGINT) WITH (TYPE='memory', RETAIN='1d')";
  private static final String QUERY =
      "CREATE OR REPLACE QUERY q AS INSERT INTO target SELECT STREAM ";

  @TempDir Path directory;

  @Test
  void aReplayLeavesOutTheEventsAndWindowsThatTheTablesPastDoesNotReach() throws Exception {
    try (Database database = new Database()) {
      database.run(
          STREAM,
          TABLE,
          VIEW,
          "INSERT INTO t VALUES (1, 10, 0)",
          "INSERT INTO s VALUES (1, 1, 1000), (1, 2, 11000)");
      String from = " FROM s JOIN " + AS_OF + " ON id = k";
      ResultSet events = database.query("SELECT /*+ REPLAY('1h') */ STREAM v, a" + from);
      ResultSet windows =
          database.query(
              "SELECT /*+ REPLAY('1h') */ STREAM SUM(v)"
                  + from
                  + " GROUP BY TUMBLE(ts, INTERVAL '10' SECOND)");
      try (Statement statement = database.connection().createStatement()) {
        statement.execute("CREATE MATERIALIZED VIEW later AS SELECT v, a" + from);
        assertThat(statement.getWarnings().getMessage()).contains("partial history", "'w'", "'s'");
      }
      database.run("INSERT INTO s VALUES (1, 4, 12000), (1, 8, 21000)", "ADVANCE STREAM s TO END");

      assertThat(take(events, 1)).containsExactly("4|10");
      assertThat(warnings(events)).singleElement().asString().contains("partial", "'w'", "'s'");
      assertThat(rest(events)).containsExactly("8|10");
      assertThat(rest(windows)).containsExactly("8");
      assertThat(database.rows("SELECT * FROM later")).containsExactly("4|10", "8|10");
    }
  }

  @Test
  void aTableThatWasMadeWithRowsHasNoEarlierPast() throws Exception {
    try (Database database = new Database()) {
      database.run(
          STREAM,
          "INSERT INTO s VALUES (1, 1, 1)",
          "CREATE TABLE t AS SELECT k AS id, v AS a FROM s",
          "INSERT INTO s VALUES (1, 2, 2)",
          "UPDATE t SET a = 9");
      ResultSet rows =
          database.query("SELECT /*+ REPLAY('1h') */ STREAM v, a FROM s LEFT JOIN t ON id = k");

      assertThat(take(rows, 1)).containsExactly("2|1");
      assertThat(warnings(rows)).singleElement().asString().contains("partial", "'t'");
    }
  }

  @Test
  void anEventMeetsAllChangesOfItsOwnTransaction() throws Exception {
    try (Database database = new Database()) {
      database.run(STREAM, TABLE, "INSERT INTO t VALUES (1, 10, 0)");
      String sql = "v, a FROM s JOIN t ON id = k";
      ResultSet live = database.query("SELECT STREAM " + sql);
      database.run("INSERT INTO s VALUES (1, 1, 1)");

      database.run("BEGIN", "INSERT INTO s VALUES (1, 2, 2)", "UPDATE t SET a = 20", "COMMIT");

      assertThat(take(live, 2)).containsExactly("1|10", "2|20");
      assertThat(take(database.query("SELECT /*+ REPLAY('1h') */ STREAM " + sql), 2))
          .containsExactly("1|10", "2|20");
    }
  }

  @Test
  void aStandingQueryIsEditedWithNoRowLostOrRepeated() throws Exception {
    for (String table : List.of("t", AS_OF)) {
      try (Database database = new Database(directory.resolve("data" + table.length()), Map.of())) {
        String from = " FROM s JOIN " + table + " ON id = k";
        database.run(
            STREAM,
            TABLE,
            VIEW,
            TARGET,
            "INSERT INTO t VALUES (1, 10, 100)",
            QUERY + "v, 0 FROM s");
        database.run("INSERT INTO s VALUES (1, 1, 1)", QUERY + "v, a" + from);
        database.run(
            "INSERT INTO s VALUES (1, 2, 2)",
            "UPDATE t SET a = 20, b = 200",
            QUERY + "v, b" + from);
        database.run(
            "INSERT INTO s VALUES (1, 3, 3)",
            "PAUSE QUERY q",
            "INSERT INTO s VALUES (1, 4, 4), (1, 0, 4)",
            "UPDATE t SET b = 300");
        assertThatThrownBy(() -> database.run(QUERY + "v, a" + from))
            .hasMessageContaining("would lose");
        database.run(
            QUERY + "v, b + 1" + from + " WHERE v > 0",
            "RESUME QUERY q",
            "INSERT INTO s VALUES (1, 5, 5)");

        database.awaitRows("SELECT v, x FROM target", "1|0", "2|10", "3|200", "4|201", "5|301");
      }
    }
  }

  @Test
  void openWindowsAndViewsAreMadeAgainOnlyFromTheVersionsOfTheirTime() throws Exception {
    try (Database database = new Database()) {
      String sums =
          "SUM(v), SUM(%s) FROM s JOIN %s ON id = k GROUP BY TUMBLE(ts, INTERVAL '10' SECOND)";
      String rows =
          "CREATE OR REPLACE MATERIALIZED VIEW joined AS SELECT v, %s AS x FROM s JOIN %s ON id ="
              + " k";
      database.run(
          STREAM, TABLE, VIEW, TARGET, QUERY + sums.formatted("a", "t"), rows.formatted("a", "t"));
      database.run(
          "INSERT INTO t VALUES (1, 10, 100)",
          "INSERT INTO s VALUES (1, 1, 1000), (1, 2, 11000)",
          "UPDATE t SET a = 20, b = 200");
      database.awaitRows("SELECT v, x FROM target", "1|10");

      for (String edit : List.of(QUERY + sums.formatted("b", AS_OF), rows.formatted("b", AS_OF))) {
        assertThatThrownBy(() -> database.run(edit))
            .hasMessageContainingAll("would", "lose", "the rows that 'w' had");
      }
      database.run(QUERY + sums.formatted("b", "t"), rows.formatted("b", "t"));
      database.run("INSERT INTO s VALUES (1, 4, 12000), (1, 8, 21000)");

      database.awaitRows("SELECT v, x FROM target", "1|10", "6|300");
      assertThat(database.rows("SELECT * FROM joined"))
          .containsExactly("1|100", "2|100", "4|200", "8|200");
    }
  }

  @Test
  void aTableMayBeFarLargerThanTheStateLimit() throws Exception {
    Map<String, String> settings = Map.of("maxQueryState", "1MiB");
    String sql = " FROM s JOIN t ON a = k";
    try (Database database = new Database(directory, settings)) {
      database.run(STREAM, TABLE);
      try (Appender events = database.appender("s")) {
        for (long id = 0; id < 60_000; id++) {
          events.append(id).append(0).append(id).endRow();
        }
      }
      database.run("INSERT INTO t SELECT k, MOD(k, 30000), k FROM s", "DROP STREAM s", STREAM);
      database.run("CREATE MATERIALIZED VIEW total AS SELECT COUNT(*) AS n, SUM(b) AS b" + sql);
      database.run(
          "INSERT INTO s SELECT a, 0, 0 FROM t WHERE id < 30000", "DELETE FROM t WHERE id >= 100");
    }
    try (Database database = new Database(directory, settings)) {
      ResultSet replay =
          database.query(
              "SELECT /*+ REPLAY('1h') */ STREAM b" + sql + " WHERE b = 59999 - v OR v = 1");
      database.run("INSERT INTO s VALUES (7, 1, 0), (700, 1, 0)", "ADVANCE STREAM s TO END");

      assertThat(database.rows("SELECT * FROM total"))
          .containsExactly("60001|" + (59_999L * 30_000 + 7));
      assertThat(rest(replay)).containsExactly("59999", "7");
    }
  }

  @Test
  void aFileWaitsForItsReaderAndTheTableDoesNot() throws Exception {
    int events = 200_000;
    Files.writeString(directory.resolve("events.json"), "{\"k\":1}\n".repeat(events));
    try (Database database =
        new Database(Map.of("filesDir", directory, "maxUnreadResults", "4MiB"))) {
      database.run(
          "CREATE STREAM f (k BIGINT) WITH (TYPE='file', DATASOURCE='events.json')",
          "CREATE TABLE notes (id BIGINT PRIMARY KEY, note STRING)",
          "INSERT INTO notes VALUES (1, 'one'), (2, '')");
      ResultSet rows = database.query("SELECT STREAM note FROM f JOIN notes ON id = k");
      for (int round = 0; round < 8; round++) {
        database.run("UPDATE notes SET note = REPEAT('%d', 1000000) WHERE id = 2".formatted(round));
      }

      assertThat(rest(rows)).hasSize(events).containsOnly("one");
    }
  }

  @Test
  void anEventThatWaitsForALookupStillMeetsNoChangeThatItCaused() throws Exception {
    Files.writeString(directory.resolve("names.json"), "{\"id\":1}\n{\"id\":2}\n");
    try (Database database = new Database(Map.of("filesDir", directory))) {
      database.run(
          STREAM,
          "CREATE TABLE known (id BIGINT) WITH (TYPE='file', DATASOURCE='names.json')",
          "CREATE MATERIALIZED VIEW seen AS SELECT COUNT(*) AS n FROM s",
          "CREATE MATERIALIZED VIEW counted AS SELECT v, n FROM s JOIN known ON id = k, seen FOR"
              + " SYSTEM_TIME AS OF s.ts",
          "INSERT INTO s VALUES (1, 1, 1)",
          "INSERT INTO s VALUES (2, 2, 2)");

      assertThat(database.rows("SELECT * FROM counted")).containsExactly("1|0", "2|1");
    }
  }

  @Test
  void flinkRefusesIt() throws Exception {
    try (Database database = new Database()) {
      database.run(STREAM, TABLE, TARGET);

      assertThatThrownBy(
              () ->
                  database.run(
                      "CREATE QUERY q WITH (ENGINE='flink') AS INSERT INTO target SELECT STREAM v,"
                          + " a FROM s JOIN t ON id = k"))
          .hasMessageContainingAll("Flink", "'t'", "temporal join");
    }
  }
}
