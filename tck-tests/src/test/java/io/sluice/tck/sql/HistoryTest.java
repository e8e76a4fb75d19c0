package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.sluice.jdbc.Appender;
import io.sluice.tck.Results;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryTest {
  @TempDir Path files;

  @Test
  void theFirstSelectBeginsHistoryAndSaysSo() throws SQLException {
    try (Database database = new Database()) {
      database.run("CREATE STREAM s (v BIGINT) WITH (TYPE='memory')");
      assertThat(remarks(database, "s")).contains("10,000 events", "first plain SELECT");
      assertThat(database.warningsOf("SELECT * FROM s"))
          .singleElement()
          .asString()
          .contains("just begun", "RETAIN");
      database.run("INSERT INTO s VALUES (1)");
      assertThat(database.warningsOf("SELECT * FROM s")).isEmpty();
    }
  }

  @Test
  void defaultHistorySaysWhenItIsPartialAndRetainDoesNot() throws SQLException {
    try (Database database = new Database()) {
      database.run(
          "CREATE STREAM s (v BIGINT) WITH (TYPE='memory')",
          "CREATE STREAM r (v BIGINT) WITH (TYPE='memory', RETAIN=5)");
      append(database, "s", 0, 10_000);
      append(database, "r", 0, 10);
      assertThat(database.warningsOf("SELECT COUNT(*) FROM s")).isEmpty();
      append(database, "s", 10_000, 10_001);
      Results.assertFails("72000", () -> database.rows("SELECT COUNT(*) FROM s"))
          .hasMessageContainingAll("10,000", "ALTER STREAM s SET (RETAIN=");
      assertThat(database.rows("SELECT v FROM s LIMIT 2")).containsExactly("1", "2");
      assertThat(database.warningsOf("SELECT STREAM v FROM s /*+ REPLAY('1h') */ LIMIT 1"))
          .singleElement()
          .asString()
          .contains("partial");
      assertThat(remarks(database, "s")).contains("partial");
      assertThat(database.warningsOf("SELECT * FROM r")).isEmpty();
      try (Statement statement = database.connection().createStatement()) {
        statement.execute("CREATE MATERIALIZED VIEW of_s AS SELECT COUNT(*) AS n FROM s");
        assertThat(statement.getWarnings().getMessage())
            .contains("of_s", "partial", "10,000", "RETAIN");
        statement.execute("CREATE MATERIALIZED VIEW of_r AS SELECT COUNT(*) AS n FROM r");
        assertThat((Throwable) statement.getWarnings()).isNull();
      }
      assertThat(remarks(database, "r")).contains("last 5 events");
    }
  }

  @Test
  void eventsLeaveHistoryAtTheirAge() throws SQLException {
    try (Database database = new Database()) {
      database.run(
          "CREATE STREAM s (v BIGINT) WITH (TYPE='memory', RETAIN='1h')",
          "INSERT INTO s VALUES (1)");
      assertThat(database.rows("SELECT v FROM s")).containsExactly("1");
      database.run("ALTER STREAM s SET (RETAIN='20ms')");
      database.awaitRows("SELECT v FROM s");
      database.run("ALTER STREAM s SET (RETAIN='1h')");
      assertThat(database.rows("SELECT v FROM s")).isEmpty();
    }
  }

  @Test
  void historyInMemoryHasALimitThatHitsTheLargestStream() throws SQLException {
    try (Database database = new Database(Map.of("maxHistorySize", "256KiB"))) {
      database.run(
          "CREATE STREAM small (v BIGINT) WITH (TYPE='memory', RETAIN='1h')",
          "CREATE STREAM large (v BIGINT) WITH (TYPE='memory', RETAIN='1h')",
          "CREATE STREAM copy (v BIGINT) WITH (TYPE='memory')",
          "CREATE QUERY q AS INSERT INTO copy SELECT STREAM v FROM large WHERE ABS(v) IN (1,"
              + " 49999)",
          "PAUSE QUERY q",
          "CREATE MATERIALIZED VIEW counted AS SELECT COUNT(*) AS n FROM large",
          "INSERT INTO small VALUES (1)");
      for (int part = 0; part < 50; part++) {
        append(database, "large", 1000 * part, 1000 * part + 1000);
      }
      assertThat(database.rows("SELECT n FROM counted")).containsExactly("50000");
      assertThat(database.rows("SELECT v FROM small")).containsExactly("1");
      Results.assertFails("72000", () -> database.rows("SELECT MIN(v) FROM large"))
          .hasMessageContainingAll("--max-history-size", "data directory", "ALTER STREAM large");
      database.awaitRows(
          "SELECT state FROM sys.queries WHERE id = 'q' AND problem LIKE '%--max-history-size%'",
          "failed");
      // It goes on from the oldest event that is left.
      database.run("RESUME QUERY q");
      database.awaitRows("SELECT v FROM copy", "49999");
      database.run("INSERT INTO large VALUES (-1)");
      database.awaitRows("SELECT v FROM copy", "49999", "-1");
    }
  }

  @Test
  void aReplayHasNoGapAndNoRepeatWhileEventsCome() throws Exception {
    try (Database database = new Database(files, Map.of("maxUnreadResults", "2MiB"))) {
      database.run("CREATE STREAM s (v BIGINT) WITH (TYPE='memory', RETAIN='1h')");
      append(database, "s", 0, 300_000);
      CompletableFuture<?> writing =
          inBackground(
              () -> {
                for (int v = 300_000; v < 301_000; v += 10) {
                  append(database, "s", v, v + 10);
                }
              });
      try (ResultSet replay =
          database.query("SELECT STREAM v FROM s /*+ REPLAY('1h') */ LIMIT 301000")) {
        long expected = 0;
        while (replay.next() && replay.getLong(1) == expected) {
          expected++;
        }
        assertThat(expected).isEqualTo(301_000);
      }
      writing.get();
    }
  }

  @Test
  void streamsAndViewsInOneSelectAreFromOneMoment() throws Exception {
    try (Database database = new Database()) {
      database.run(
          "CREATE STREAM s (v BIGINT) WITH (TYPE='memory', RETAIN='1h')",
          "CREATE MATERIALIZED VIEW by_key AS SELECT MOD(v, 7) AS k, COUNT(*) AS n FROM s GROUP BY"
              + " MOD(v, 7)",
          "CREATE MATERIALIZED VIEW overall AS SELECT SUM(n) AS n FROM by_key",
          "INSERT INTO s VALUES (0)");
      AtomicBoolean done = new AtomicBoolean();
      CompletableFuture<?> writing =
          inBackground(
              () -> {
                for (int v = 0; v < 50_000 && !done.get(); v += 5) {
                  append(database, "s", v, v + 5);
                }
              });
      for (int round = 0; round < 15; round++) {
        String[] counts =
            database
                .rows(
                    "SELECT (SELECT COUNT(*) FROM s), (SELECT SUM(n) FROM by_key), n FROM overall")
                .get(0)
                .split("\\|");
        assertThat(counts).containsOnly(counts[0]);
      }
      done.set(true);
      writing.get();
    }
  }

  @Test
  void anUnreadResultKeepsItsRowsAndDoesNotStallTheView() throws SQLException {
    try (Database database = new Database(Map.of("maxUnreadResults", "256KiB"))) {
      database.run(
          "CREATE STREAM s (v BIGINT) WITH (TYPE='memory')",
          "CREATE MATERIALIZED VIEW seen AS SELECT v, COUNT(*) AS n FROM s GROUP BY v");
      append(database, "s", 0, 30_000);
      try (ResultSet plain = database.query("SELECT n FROM seen");
          ResultSet changes = database.query("SELECT STREAM n FROM seen LIMIT 30002")) {
        append(database, "s", 29_998, 30_000);
        assertThat(database.rows("SELECT SUM(n) FROM seen")).containsExactly("30002");
        assertThat(Results.rest(plain)).hasSize(30_000).containsOnly("1");
        assertThat(Results.rest(changes)).hasSize(30_002).endsWith("1", "2", "2");
      }
    }
  }

  @Test
  void aFileIsItsOwnHistory() throws Exception {
    Files.writeString(files.resolve("readings.csv"), "k,v\na,1\nb,oops\na,4\n");
    try (Database database = new Database(Map.of("filesDir", files))) {
      database.run(
          "CREATE STREAM f (k STRING, v BIGINT) WITH (TYPE='file', DATASOURCE='readings.csv',"
              + " FORMAT='delimited')",
          "CREATE STREAM loose () WITH (TYPE='file', DATASOURCE='readings.csv',"
              + " FORMAT='delimited')",
          "CREATE MATERIALIZED VIEW first_view AS SELECT SUM(v) AS total FROM f",
          "CREATE MATERIALIZED VIEW second_view AS SELECT COUNT(*) AS n FROM f");
      assertThat(database.rows("SELECT total, n FROM first_view, second_view"))
          .containsExactly("5|3");
      assertThat(database.rows("SELECT a.v, b.v FROM f a JOIN f b ON a.k = b.k AND a.v < b.v"))
          .containsExactly("1|4");
      assertThat(database.warningsOf("SELECT v FROM f"))
          .singleElement()
          .asString()
          .contains("line 3", "oops");
      assertThat(database.rows("SELECT STREAM k FROM f")).containsExactly("a", "b", "a");
      assertThat(database.rows("DESCRIBE loose")).containsExactly("k|STRING", "v|ANY");
      database
          .assertRefused("42P17", "ALTER STREAM f SET (RETAIN=5)")
          .hasMessageContaining("own history");
      database
          .assertRefused("2BP01", "ALTER STREAM f SET (DATASOURCE='other.csv')")
          .hasMessageContaining("first_view");
      Files.writeString(files.resolve("readings.csv"), "k,v\na,7\n");
      database.run(
          "CREATE OR REPLACE MATERIALIZED VIEW first_view AS SELECT SUM(v) AS total FROM f");
      assertThat(database.rows("SELECT total FROM first_view")).containsExactly("7");
    }
  }

  @Test
  void aViewThatOutgrowsItsLimitSaysWhyUntilItIsMadeAgain() throws SQLException {
    try (Database database = new Database(Map.of("maxQueryState", "64KiB"))) {
      String view = "CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT v FROM s";
      database.run("CREATE STREAM s (v BIGINT) WITH (TYPE='memory', RETAIN=2)", view);
      ResultSet follower = database.query("SELECT STREAM v FROM v WHERE v < 0");
      append(database, "s", 0, 5000);
      Results.assertFails("54000", follower::next);
      assertThat(database.warningsOf("SELECT * FROM v"))
          .singleElement()
          .asString()
          .contains("has stopped", "--max-query-state");
      database.run(view);
      assertThat(database.warningsOf("SELECT * FROM v"))
          .singleElement()
          .asString()
          .contains("has stopped");
      database.run("DROP VIEW v", view);
      assertThat(database.rows("SELECT * FROM v")).containsExactly("4998", "4999");
    }
  }

  @Test
  void cancelQueryStopsTheQueryThatSysQueriesNames() throws SQLException {
    try (Database database = new Database()) {
      database.run("CREATE STREAM s (v BIGINT) WITH (TYPE='memory')");
      ResultSet open = database.query("SELECT STREAM v FROM s");
      database.run(
          "CANCEL QUERY '"
              + database.rows("SELECT id FROM sys.queries WHERE kind = 'continuous'").get(0)
              + "'");
      Results.assertFails("57014", open::next).hasMessageContaining("CANCEL QUERY");
    }
  }

  @Test
  void droppingAStreamEndsTheQueriesOnItsHistoryAndViews() throws SQLException {
    try (Database database = new Database()) {
      database.run(
          "CREATE STREAM s (v BIGINT) WITH (TYPE='memory')",
          "CREATE MATERIALIZED VIEW v AS SELECT v FROM s",
          "INSERT INTO s VALUES (1)");
      ResultSet replay = database.query("SELECT STREAM v FROM s /*+ REPLAY('1h') */");
      ResultSet follower = database.query("SELECT STREAM v FROM v");
      database.run("DROP STREAM s CASCADE");
      for (ResultSet result : List.of(replay, follower)) {
        assertThat(Results.take(result, 1)).containsExactly("1");
        Results.assertFails("55000", result::next).hasMessageContaining("dropped");
      }
    }
  }

  private interface Writing {
    void run() throws SQLException;
  }

  private static CompletableFuture<?> inBackground(Writing writing) {
    return CompletableFuture.runAsync(
        () -> assertThatCode(writing::run).doesNotThrowAnyException(),
        task -> new Thread(task).start());
  }

  private static void append(Database database, String stream, int from, int to)
      throws SQLException {
    try (Appender appender = database.appender(stream)) {
      for (long v = from; v < to; v++) {
        appender.append(v).endRow();
      }
    }
  }

  private static String remarks(Database database, String table) throws SQLException {
    try (ResultSet tables =
        database.connection().getMetaData().getTables(null, null, table, null)) {
      assertThat(tables.next()).isTrue();
      return tables.getString("REMARKS");
    }
  }
}
