package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.tck.Results;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Only DROP discards: an edit keeps what is stored, or is refused. */
public class EditsTest {
  private static final CountDownLatch NAMES_ANSWER = new CountDownLatch(1);

  private static final String STREAM =
      "CREATE OR REPLACE STREAM s (k STRING, v BIGINT, ts DATETIME) WITH (TYPE='memory',"
          + " TIMESTAMP='ts', RETAIN=%s)";
  private static final String TENS =
      "SELECT window_start AS w, %s FROM TABLE(TUMBLE(TABLE s, DESCRIPTOR(ts), INTERVAL '10'"
          + " SECOND)) GROUP BY window_start, window_end";
  private static final String OUT =
      "CREATE STREAM o (label STRING, v BIGINT) WITH (TYPE='memory', RETAIN='1d')";

  @TempDir Path root;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT k, AVG(v) AS m FROM s WHERE v > 0 GROUP BY k | select x.K, avg(x.v) m from S x where 0 < x.v /* note */ group by 1 | true
          SELECT k, v + 1 AS w FROM s WHERE k <> 'z' AND v < 9 | SELECT k, 1 + v AS more FROM (SELECT * FROM s) WHERE v < 9 AND k <> 'z' | true
          SELECT k, v FROM s#unique(k) | SELECT STREAM k, v AS latest FROM s#UNIQUE(K) | true
          SELECT k, SUM(v) AS n FROM s GROUP BY k | SELECT k, SUM(v * 2) AS n FROM s GROUP BY k | false
          SELECT k, v FROM s WHERE k <> 'z' | SELECT k, v FROM s WHERE k <> 'Z' | false
          SELECT v FROM s WHERE v / 2 > 0 | SELECT v FROM s WHERE v / CAST(2 AS DECIMAL(5, 0)) > 0 | false
          SELECT ts + INTERVAL '1' MONTH AS t FROM s | SELECT ts + INTERVAL '0.001' SECOND AS t FROM s | false
          SELECT CAST(k AS VARCHAR(2)) AS c FROM s | SELECT CAST(k AS VARCHAR(4)) AS c FROM s | false
          SELECT ts + CAST(v AS INTERVAL SECOND) AS t FROM s | SELECT ts + CAST(v AS INTERVAL MINUTE) AS t FROM s | false
          SELECT v FROM s WHERE CAST(v AS INT) * 2 > 0 | SELECT v FROM s WHERE CAST(v AS INT) * CAST(2 AS BIGINT) > 0 | false
          SELECT JSON_VALUE(k, '$.a' RETURNING INT) IS NULL AS b FROM s | SELECT JSON_VALUE(k, '$.a' RETURNING BOOLEAN) IS NULL AS b FROM s | false
          SELECT CASE WHEN v > 1 THEN k ELSE 'null' END AS c FROM s | SELECT CASE WHEN v > 1 THEN k END AS c FROM s | false
          SELECT MIN(v) AS a, MAX(v) AS b FROM s | SELECT MAX(v) AS a, MIN(v) AS b FROM s | false
          SELECT CAST(v / 3e0 AS DECIMAL(9, 1)) * 1e0 AS x FROM s | SELECT CAST(v / 3e0 AS DECIMAL(9, 2)) * 1e0 AS x FROM s | false
          SELECT a.v FROM s a LEFT JOIN s b ON a.k = b.k AND a.v < b.v | SELECT a.v FROM s a LEFT JOIN s b ON a.k = b.k AND a.v <= b.v | false
          SELECT * FROM s MATCH_RECOGNIZE (ORDER BY ts MEASURES a.v AS x PATTERN (a) DEFINE a AS v > 0) | SELECT * FROM s MATCH_RECOGNIZE (ORDER BY ts MEASURES a.v AS x PATTERN (a) DEFINE a AS v > 1) | false
          """)
  void aViewKeepsItsRowsUnderAnySpellingOfItsMeaning(String first, String second, boolean same)
      throws SQLException {
    try (Database database = new Database()) {
      database.run(STREAM.formatted(1), view("m", "", first));
      insert(database, 1000, 2000, 3000);
      List<String> rows = database.rows("SELECT * FROM m");

      if (same) {
        database.run(view("m", "", second));
        assertThat(database.rows("SELECT \"sql\" FROM sys.queries WHERE id = 'm'"))
            .singleElement()
            .asString()
            .endsWith(second);
      } else {
        database
            .assertRefused("2BP01", view("m", "", second))
            .hasMessageContainingAll("'s'", "DROP MATERIALIZED VIEW m");
      }
      assertThat(database.rows("SELECT * FROM m"))
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(rows);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void otherOptionsDisturbNoReaderAndBringBackNoPartOfAWindow(boolean stored) throws SQLException {
    try (Database database = open(stored)) {
      database.run(
          STREAM.formatted(1),
          view("m", "", TENS.formatted("COUNT(*) AS n")),
          view("total", "", "SELECT SUM(n) AS n FROM m"));
      ResultSet reader =
          database.query("SELECT STREAM n FROM m WHERE w >= TIMESTAMP '1970-01-01 00:01:00'");
      insert(database, 1000, 2000, 11_000, 41_000, 51_000, 61_000);

      database
          .assertRefused("2BP01", view("m", "WITH (RETAIN='30s')", TENS.formatted("COUNT(*) AS n")))
          .hasMessageContainingAll("ALTER MATERIALIZED VIEW", "DROP MATERIALIZED VIEW m CASCADE");
      database
          .assertRefused("42P17", "ALTER MATERIALIZED VIEW m SET (RETAIN='soon')")
          .hasMessageContaining("RETAIN='soon'");
      database.run("ALTER MATERIALIZED VIEW m SET (RETAIN='30s')");
      assertThat(database.rows("SELECT n FROM total")).containsExactly("2");
      database.run("ALTER MATERIALIZED VIEW m SET (RETAIN='1d')");
      insert(database, 3000, 42_000, 62_000, 200_000);

      assertThat(database.rows("SELECT n FROM m ORDER BY w")).containsExactly("2", "1", "2");
      assertThat(database.rows("SELECT n FROM total")).containsExactly("5");
      assertThat(Results.take(reader, 1)).containsExactly("2");
    }
  }

  @Test
  void aViewOfASchemalessFieldTellsANumberFromItsText() throws SQLException {
    try (Database database = new Database()) {
      database.run(
          "CREATE STREAM u () WITH (TYPE='memory', RETAIN='1d')",
          "INSERT INTO u (x) VALUES (1), ('1'), ('1')",
          view("m", "", "SELECT COUNT(*) AS n FROM u WHERE x = 1"));
      database.awaitRows("SELECT n FROM m", "1");
      database.run(view("m", "", "SELECT COUNT(*) AS n FROM u WHERE x = '1'"));

      database.awaitRows("SELECT n FROM m", "2");
    }
  }

  @Test
  void aRenamedColumnIsReadByItsNewName() throws SQLException {
    try (Database database = new Database()) {
      database.run(STREAM.formatted(1), view("m", "", "SELECT k, SUM(v) AS n FROM s GROUP BY k"));
      insert(database, 1000, 2000);
      database.run(view("m", "", "SELECT k, SUM(v) AS total FROM s GROUP BY k"));
      ResultSet reader = database.query("SELECT STREAM total FROM m");
      insert(database, 4000);

      assertThat(Results.take(reader, 2)).containsExactly("3", "7");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aViewIsRebuiltFromAHistoryThatIsOnlyAsLongAsItsRows(boolean stored) throws SQLException {
    try (Database database = open(stored)) {
      database.run(
          STREAM.formatted(5), view("m", "WITH (RETAIN='20s')", TENS.formatted("SUM(v) AS n")));
      insert(database, 1000, 11_000, 21_000, 31_000, 41_000, 51_000, 61_000);
      database.run(view("m", "WITH (RETAIN='20s')", TENS.formatted("-SUM(v) AS n")));

      assertThat(database.rows("SELECT n FROM m ORDER BY w")).containsExactly("-41", "-51");
    }
  }

  @Test
  void theOldViewIsReadAndKeptUpWhileTheNewOneIsBuilt() throws Exception {
    String url = "jdbc:h2:mem:" + UUID.randomUUID();
    Map<String, String> patient = Map.of("stallWarning", "1h");
    ExecutorService editor = Executors.newSingleThreadExecutor();
    try (Connection outside = DriverManager.getConnection(url, "sa", "");
        Statement setup = outside.createStatement();
        Database database = new Database(root.resolve("data"), patient);
        Database other = new Database(root.resolve("data"), patient)) {
      setup.execute(
          "CREATE ALIAS slow_name FOR '%s.slowName'; CREATE VIEW names AS SELECT 'a' AS k, slow_name() AS name"
              .formatted(EditsTest.class.getName()));
      database.run(
          STREAM.formatted(100),
          "CREATE CONNECTION db WITH (TYPE='jdbc', URL='"
              + url
              + "', USERNAME='sa', QUERY_TIMEOUT='1h')",
          "CREATE TABLE names (k STRING, name STRING) WITH (TYPE='jdbc', CONF_KEY='db',"
              + " DATASOURCE='names')",
          view("m", "", "SELECT k, SUM(v) AS n FROM s GROUP BY k"),
          view("twice", "", "SELECT 2 * n AS n FROM m"));
      insert(database, 1000);

      Future<?> edit =
          editor.submit(
              () -> {
                other.run(
                    view(
                        "m",
                        "",
                        "SELECT name AS k, SUM(v + 1) AS n FROM s JOIN names ON s.k = names.k GROUP"
                            + " BY name"));
                return true;
              });
      database.awaitRows("SELECT id FROM sys.queries WHERE problem LIKE '%being rebuilt%'", "m");
      insert(database, 2000);
      database.run("CREATE STREAM unrelated () WITH (TYPE='memory')");
      assertThat(database.rows("SELECT * FROM m")).containsExactly("a|3");
      try (Database crashed =
          new Database(
              StoreFile.crashImage(root.resolve("data"), root.resolve("image")), Map.of())) {
        assertThat(crashed.rows("SELECT * FROM twice")).containsExactly("6");
      }

      NAMES_ANSWER.countDown();
      edit.get();
      assertThat(database.rows("SELECT * FROM m")).containsExactly("Ada|5");
      assertThat(database.rows("SELECT * FROM twice")).containsExactly("10");
    } finally {
      editor.shutdownNow();
    }
  }

  @Test
  void aRebuildThatFailsLeavesTheViewAsItWas() throws SQLException {
    try (Database database = new Database(Map.of("maxQueryState", "64KiB"))) {
      database.run(STREAM.formatted(100), view("m", "", "SELECT SUM(v) AS n FROM s"));
      insert(database, 1000, 2000);
      database
          .assertRefused(
              "54000", view("m", "", "SELECT REPEAT(k, 100000) || v AS n FROM s#keepall"))
          .hasMessageContainingAll("stays as it was", "--max-query-state");
      insert(database, 4000);

      assertThat(database.rows("SELECT * FROM m")).containsExactly("7");
      assertThat(database.rows("SELECT id, problem FROM sys.queries WHERE kind = 'view'"))
          .containsExactly("m|null");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPausedQueryKeepsItsBacklogBeyondTheRetention(boolean stored) throws SQLException {
    try (Database database = open(stored)) {
      database.run(STREAM.formatted(1), OUT, query("SELECT STREAM 'old', v FROM s"));
      insert(database, 1000);
      database.awaitRows("SELECT * FROM o", "old|1");
      database.run("PAUSE QUERY q");
      insert(database, 2000, 3000, 11_000);
      database.run(query("SELECT STREAM k, v FROM s"));
      database.run(
          query("SELECT STREAM 'sum', SUM(v) FROM s GROUP BY TUMBLINGWINDOW(ss, 10)"),
          "RESUME QUERY q");

      database.awaitRows("SELECT * FROM o", "old|1", "sum|5");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void stateThatDoesNotFitIsMadeAgainOrTheEditIsRefused(boolean stored) throws SQLException {
    try (Database database = open(stored)) {
      String running = "SELECT STREAM k, %s(v) OVER (ORDER BY ts ROWS UNBOUNDED PRECEDING) FROM s";
      database.run(STREAM.formatted(3), OUT, query(running.formatted("MAX")));
      insert(database, 1000, 2000);
      database.awaitRows("SELECT v FROM o", "1", "2");
      database.run(query(running.formatted("SUM")));
      insert(database, 4000, 8000);
      database.awaitRows("SELECT v FROM o", "1", "2", "7", "15");

      database
          .assertRefused("2BP01", query(running.formatted("COUNT")))
          .hasMessageContainingAll("its state", "DROP QUERY q");
      insert(database, 16_000);
      database.awaitRows("SELECT v FROM o", "1", "2", "7", "15", "31");
    }
  }

  @Test
  void aViewOnTheViewThatCannotBeRebuiltLeavesBothAsTheyWere() throws SQLException {
    try (Database database = new Database(Map.of("maxQueryState", "64KiB"))) {
      database.run(
          STREAM.formatted(100),
          view("m", "", "SELECT SUM(v) AS n FROM s"),
          view("text", "", "SELECT REPEAT('x', CAST(n AS INT)) AS t FROM m"));
      insert(database, 1000, 2000);
      database.assertRefused("54000", view("m", "", "SELECT SUM(v * 100000) AS n FROM s"));
      insert(database, 1000);
      assertThat(database.rows("SELECT * FROM text")).containsExactly("xxxx");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aQueryWritesNoRowOfARebuiltViewAgain(boolean stored) throws Exception {
    ExecutorService writer = Executors.newSingleThreadExecutor();
    try (Database database = open(stored)) {
      database.run(
          STREAM.formatted("'1d'"),
          OUT,
          view("m", "", "SELECT k, v FROM s"),
          view("top", "", "SELECT k, v FROM m"),
          query("SELECT STREAM k, v FROM top"));
      insert(database, 1000);
      AtomicBoolean edited = new AtomicBoolean();
      Future<Long> written =
          writer.submit(
              () -> {
                long count = 1;
                while (!edited.get()) {
                  insert(database, 1000 * ++count);
                }
                return count;
              });
      database.run(
          view("m", "", "SELECT UPPER(k) AS k, v FROM s"),
          query("SELECT STREAM k, MAX(v) FROM top GROUP BY k, v"),
          view("m", "", "SELECT k || '!' AS k, v FROM s"));
      edited.set(true);
      long count = written.get();
      try (Database crashed =
          stored
              ? new Database(
                  StoreFile.crashImage(root.resolve("data"), root.resolve("image")), Map.of())
              : null) {
        Database last = stored ? crashed : database;
        insert(last, 1000 * ++count);
        last.awaitRows("SELECT label FROM o WHERE v = " + count, "a!");
        assertThat(last.rows("SELECT COUNT(*), COUNT(DISTINCT v) FROM o"))
            .containsExactly(count + "|" + count);
      }
    } finally {
      writer.shutdownNow();
    }
  }

  @Test
  void aShorterWindowGivesWhatWasPendingInTheLongerOne() throws SQLException {
    String sums =
        "SELECT STREAM 'sum', SUM(v) FROM s GROUP BY TUMBLINGWINDOW(ss, %d) HAVING SUM(v) > 5";
    try (Database database = open(true)) {
      database.run(STREAM.formatted(4), OUT, query(sums.formatted(60)));
      insert(database, 11_000, 21_000, 61_000, 71_000, 81_000);
      database.awaitRows("SELECT v FROM o", "32");
    }
    try (Database database = open(true)) {
      database.run(query(sums.formatted(10)));
      insert(database, 91_000);
      database.awaitRows("SELECT v FROM o", "32", "61", "71", "81");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          s GROUP BY SESSION(ts, INTERVAL '%d' SECOND) | 30 | 5 | 40
          s GROUP BY COUNTWINDOW(%d) | 4 | 2 | 4
          s#length_batch(%d) | 4 | 3 | 4
          TABLE(TUMBLE(TABLE m, DESCRIPTOR(ts), INTERVAL '%d' SECOND)) GROUP BY window_start, window_end | 30 | 10 | 60
          """)
  void eventsThatWaitAreNotSkippedByAWindowThatClosesSooner(
      String from, int length, int sooner, int later) throws SQLException {
    try (Database database = new Database()) {
      database.run(
          STREAM.formatted(100),
          OUT,
          view("m", "", "SELECT v, ts FROM s"),
          query("SELECT STREAM 'max', MAX(v) FROM " + from.formatted(length)));
      insert(database, 1000, 11_000, 21_000);
      String sum = "SELECT STREAM 'sum', SUM(v) FROM ";
      database
          .assertRefused("2BP01", query(sum + from.formatted(sooner)))
          .hasMessageContainingAll("events that wait", "DROP QUERY q");
      database.run(query(sum + from.formatted(later)));
      insert(database, 22_000);
      database.run("ADVANCE STREAM s TO 100000");
      database.awaitRows("SELECT * FROM o", "sum|55");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SUM(v) FROM s GROUP BY TUMBLINGWINDOW(ss, 60) | SUM(v) FROM s GROUP BY TUMBLINGWINDOW(ss, 10)
          SUM(v) FROM s GROUP BY TUMBLINGWINDOW(ss, 60) | v FROM s
          SUM(v) FROM s GROUP BY TUMBLINGWINDOW(ss, 60) UNION ALL SELECT 'b', v FROM s | SUM(v) FROM s GROUP BY TUMBLINGWINDOW(ss, 10) UNION ALL SELECT 'b', v FROM s
          a.v FROM s a LEFT JOIN s b ON b.v = -a.v AND b.ts BETWEEN a.ts - INTERVAL '1' MINUTE AND a.ts + INTERVAL '1' MINUTE | a.v FROM s a LEFT JOIN s b ON b.v = -a.v AND b.ts BETWEEN a.ts - INTERVAL '1' MINUTE AND a.ts + INTERVAL '1' SECOND
          n FROM s MATCH_RECOGNIZE (ORDER BY ts MEASURES LAST(H.v) AS n PATTERN (H{9}) WITHIN INTERVAL '1' HOUR DEFINE H AS v > 0) | n FROM s MATCH_RECOGNIZE (ORDER BY ts MEASURES LAST(H.v) AS n PATTERN (H{2}) WITHIN INTERVAL '1' HOUR DEFINE H AS v > 0)
          """)
  void noRowOfAnEventThatWaitsIsLeftOutWithTheWrittenOnes(String old, String sooner)
      throws SQLException {
    try (Database database = new Database()) {
      database.run(STREAM.formatted(100), OUT, query("SELECT STREAM 'a', " + old));
      insert(database, 1000);
      database.run("INSERT INTO s VALUES ('a', 61, 61000), ('a', 75, 75000), ('a', 85, 85000)");
      database.awaitRows("SELECT backlog FROM sys.queries WHERE id = 'q'", "0");
      database
          .assertRefused("2BP01", query("SELECT STREAM 'a', " + sooner))
          .hasMessageContaining("events that wait");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFailedQueryIsNotMadeToWriteTheRowsOfARebuiltViewAgain(boolean stored) throws SQLException {
    Map<String, String> small = Map.of("maxQueryState", "64KiB");
    try (Database database =
        stored ? new Database(root.resolve("data"), small) : new Database(small)) {
      database.run(
          STREAM.formatted(100),
          OUT,
          view("m", "", "SELECT k, v FROM s"),
          query("SELECT STREAM 'n', COUNT(DISTINCT REPEAT(k, CAST(v AS INT))) FROM m"));
      insert(database, 1000);
      database.awaitRows("SELECT MAX(v) FROM o", "1");
      insert(database, 100_000_000);
      database.awaitRows("SELECT state FROM sys.queries WHERE id = 'q'", "failed");
      database
          .assertRefused("2BP01", view("m", "", "SELECT k, MOD(v, 7) AS v FROM s"))
          .hasMessageContainingAll("yet to write", "DROP QUERY q");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aQueryThatOutgrewItsStateGoesOnWithAShorterWindow(boolean stored) throws SQLException {
    Map<String, String> small = Map.of("maxQueryState", "512KiB", "checkpointInterval", "20ms");
    String counts =
        "SELECT STREAM 'n', COUNT(DISTINCT REPEAT(k, 20000) || v) FROM s GROUP BY"
            + " TUMBLINGWINDOW(ss, %d)";
    try (Database database =
        stored ? new Database(root.resolve("data"), small) : new Database(small)) {
      database.run(STREAM.formatted(100), OUT, query(counts.formatted(60)));
      insert(database, 1000);
      insert(database, LongStream.range(60, 100).map(second -> 1000 * second).toArray());
      database.awaitRows("SELECT state FROM sys.queries WHERE id = 'q'", "failed");
      database.run(query(counts.formatted(2)), "ADVANCE STREAM s TO 100000");
      database.awaitRows("SELECT SUM(v) FROM o", "41");
    }
  }

  @Test
  void aViewIsRebuiltFromAFollowedFileUntilThatIsRotated() throws Exception {
    Path file = root.resolve("f.json");
    Files.writeString(file, "{\"v\": 1}\n{\"v\": 2}\nnonsense\n");
    try (Database database = new Database(Map.of("filesDir", root))) {
      database.run(
          "CREATE STREAM f (v BIGINT) WITH (TYPE='file', DATASOURCE='f.json', FOLLOW=true)",
          view("m", "", "SELECT MAX(v) AS n FROM f"));
      database.awaitRows("SELECT n FROM m", "2");
      database.run(view("m", "", "SELECT SUM(v) AS n FROM f"));
      assertThat(database.rows("SELECT n FROM m")).containsExactly("3");
      database.run(view("above", "", "SELECT MIN(n) AS n FROM m"));
      Files.move(file, root.resolve("f.json.1"));
      Files.writeString(file, "{\"v\": 4}\n{\"v\": 8}\n{\"v\": 16}\n");
      database.awaitRows("SELECT n FROM m", "31");
      database
          .assertRefused("2BP01", view("m", "", "SELECT COUNT(v) AS n FROM f"))
          .hasMessageContainingAll("no longer has all", "DROP MATERIALIZED VIEW m");
      assertThat(database.rows("SELECT n FROM m")).containsExactly("31");
      database.run(view("above", "", "SELECT SUM(n + 1) AS n FROM m"));
      assertThat(database.rows("SELECT n FROM above")).containsExactly("32");
    }
  }

  @Test
  void aKeyedTableGetsWholeRowsOfTheNewQuery() throws Exception {
    String url = "jdbc:h2:mem:" + UUID.randomUUID();
    String into = "CREATE OR REPLACE QUERY %s AS INSERT INTO %<s SELECT STREAM %s";
    String tens =
        "MIN(v) / 10 AS id, SUM(v) + 0 * %s(v) AS n FROM s GROUP BY TUMBLINGWINDOW(ss, 10)";
    String totals = "v AS id, %d * SUM(v) AS n FROM m GROUP BY v";
    try (Connection outside = DriverManager.getConnection(url, "sa", "");
        Statement tables = outside.createStatement();
        Database database = new Database()) {
      database.run(
          STREAM.formatted(2),
          view("m", "", "SELECT v FROM s"),
          "CREATE CONNECTION db WITH (TYPE='jdbc', URL='" + url + "', USERNAME='sa')");
      for (String table : List.of("tens", "totals")) {
        tables.execute("CREATE TABLE " + table + " (id BIGINT PRIMARY KEY, n BIGINT)");
        database.run(
            "CREATE SINK %s WITH (TYPE='jdbc', CONF_KEY='db', DATASOURCE='%<s', KEY='id')"
                .formatted(table));
      }
      database.run(
          into.formatted("tens", tens.formatted("MAX")),
          into.formatted("totals", totals.formatted(1)));
      insert(database, 1000, 2000, 11_000);
      awaitTable(tables, "tens", "3");
      awaitTable(tables, "totals", "1", "2", "11");
      database.run(
          into.formatted("tens", tens.formatted("COUNT")),
          into.formatted("totals", totals.formatted(2)));
      insert(database, 21_000);
      awaitTable(tables, "tens", "3", "11");
      awaitTable(tables, "totals", "2", "4", "22", "42");
    }
  }

  @Test
  void stateThatCameFromAFileIsNotMadeAgainOfAPart() throws Exception {
    Files.writeString(root.resolve("f.json"), "{\"v\": 1}\n{\"v\": 2}\n");
    try (Database database = new Database(Map.of("filesDir", root))) {
      database.run(
          "CREATE STREAM f (v BIGINT) WITH (TYPE='file', DATASOURCE='f.json', FOLLOW=true)",
          OUT,
          query("SELECT STREAM 'max', MAX(v) FROM f"));
      database.awaitRows("SELECT MAX(v) FROM o", "2");
      database
          .assertRefused("2BP01", query("SELECT STREAM 'sum', SUM(v) FROM f"))
          .hasMessageContainingAll("is a file", "DROP QUERY q");
    }
  }

  @Test
  void rowsThatAreYetToLeaveAreNotTakenOutUnderAnotherFilter() throws SQLException {
    try (Database database = new Database()) {
      String sum = "SELECT STREAM 'sum', SUM(v) FROM s#length(2) WHERE v > %d";
      database.run(STREAM.formatted(100), OUT, query(sum.formatted(1)));
      insert(database, 1000, 2000);
      database.awaitRows("SELECT MAX(v) FROM o", "2");
      database.run(query(sum.formatted(0)));
      insert(database, 4000);

      database.awaitRows("SELECT MAX(v) FROM o", "6");
    }
  }

  @Test
  void aStreamKeepsItsEventsUnlessAlterShortensItsRetention() throws SQLException {
    try (Database database = new Database()) {
      database.run(STREAM.formatted(10));
      insert(database, 1000, 2000, 3000);
      for (String edit :
          List.of(
              STREAM.formatted(2),
              STREAM.replace(", RETAIN=%s", ""),
              STREAM.formatted(10).replace("v BIGINT", "v FLOAT"),
              "CREATE OR REPLACE STREAM s AS SELECT STREAM kind FROM sys.errors",
              "ALTER STREAM s SET (TIMESTAMP='v')")) {
        database.assertRefused("2BP01", edit).hasMessageContainingAll("event", "DROP STREAM s");
      }
      database.run(STREAM.formatted(3), "ALTER STREAM s SET (RETAIN=2)");

      assertThat(database.rows("SELECT v FROM s")).containsExactly("2", "3");
    }
  }

  @Test
  void theRepairOfABrokenStreamKeepsItsHistory() throws SQLException {
    try (Database database = open(true)) {
      database.run(STREAM.formatted(10));
      insert(database, 1000, 2000);
    }
    StoreFile.run(root.resolve("data"), "UPDATE catalog SET sql = replace(sql, 'memory', 'gone')");
    try (Database database = open(true)) {
      database.assertRefused(
          "2BP01", STREAM.replace(", RETAIN=%s", "").replace("v BIGINT", "v FLOAT"));
      database.assertRefused("2BP01", STREAM.formatted(1)).hasMessageContaining("DROP STREAM s");
      database.run(STREAM.formatted(10));
      assertThat(database.rows("SELECT v FROM s")).containsExactly("1", "2");
    }
  }

  @Test
  void missingCheckpointsAreToldOf() throws SQLException {
    try (Database database = open(true)) {
      database.run(
          STREAM.formatted(1),
          OUT,
          view("short", "", "SELECT SUM(v) AS n FROM s"),
          view("whole", "", "SELECT SUM(v) AS n FROM o"),
          query("SELECT STREAM k, v FROM s"));
      insert(database, 1000, 2000);
      database.awaitRows("SELECT * FROM whole", "3");
    }
    StoreFile.run(root.resolve("data"), "DELETE FROM checkpoint");

    try (Database database = open(true)) {
      assertThat(
              database.rows(
                  "SELECT id, state FROM sys.queries WHERE problem LIKE '%checkpoints % missing%'"
                      + " ORDER BY id"))
          .containsExactly("q|failed", "short|failed", "whole|running");
      assertThat(database.rows("SELECT * FROM whole")).containsExactly("3");
      Results.assertFails("58031", () -> database.rows("SELECT * FROM short"))
          .hasMessageContaining("missing");
    }
  }

  /** H2 calls this for the one row of its table. */
  public static String slowName() throws InterruptedException {
    NAMES_ANSWER.await();
    return "Ada";
  }

  private static void awaitTable(Statement tables, String table, String... expected) {
    await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofMillis(20))
        .untilAsserted(
            () ->
                assertThat(
                        Results.rest(
                            tables.executeQuery("SELECT n FROM " + table + " ORDER BY id")))
                    .containsExactly(expected));
  }

  private Database open(boolean stored) throws SQLException {
    return stored ? new Database(root.resolve("data"), Map.of()) : new Database();
  }

  private static String view(String name, String options, String query) {
    return "CREATE OR REPLACE MATERIALIZED VIEW %s %s AS %s".formatted(name, options, query);
  }

  private static String query(String select) {
    return "CREATE OR REPLACE QUERY q AS INSERT INTO o " + select;
  }

  /** The value of each event is its time in seconds. */
  private static void insert(Database database, long... times) throws SQLException {
    for (long time : times) {
      database.run("INSERT INTO s VALUES ('a', %d, %d)".formatted(time / 1000, time));
    }
  }
}
