package io.sluice.tck.sql;

import static io.sluice.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.jdbc.Appender;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Views, standing queries and clients follow the log of a view's changes. */
class ViewChangesTest {
  private static final String STREAM =
      "CREATE STREAM s (k BIGINT, v BIGINT) WITH (TYPE='memory', RETAIN=1)";
  private static final String TOTALS =
      "CREATE MATERIALIZED VIEW totals AS SELECT k, SUM(v) AS v FROM s GROUP BY k";

  /** Each gives the columns k and v of two inputs that have them. */
  private static final List<String> SHAPES =
      List.of(
          "SELECT k, SUM(v) AS v FROM %s GROUP BY k",
          "SELECT MOD(v, 3) AS k, COUNT(*) AS v FROM %s GROUP BY MOD(v, 3)",
          "SELECT k, MIN(v) AS v FROM %s WHERE v > 1 GROUP BY k",
          "SELECT k, v FROM %s WHERE k = 1",
          "SELECT k, v FROM %s WHERE k = 2",
          "SELECT k, MAX(v) AS v FROM (SELECT k, v FROM %s UNION ALL SELECT k, v FROM %s) GROUP BY"
              + " k",
          "SELECT a.k, COUNT(b.v) AS v FROM %s a LEFT JOIN %s b ON a.k = b.k AND a.v < b.v GROUP BY"
              + " a.k");

  @TempDir Path root;

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void viewsOnViewsEqualTheirSelectsAndAQueryOnThemGivesEachRowOnce(long seed) throws Exception {
    Random random = Fuzzing.random(seed);
    for (int round = 0; round < Fuzzing.rounds(1); round++) {
      Path directory = root.resolve("data-" + round);
      Map<String, String> views = new LinkedHashMap<>();
      List<String> targets = new ArrayList<>();
      try (Database undisturbed = new Database()) {
        for (int life = 0; life < 4; life++) {
          try (Database database =
              new Database(directory, Map.of("checkpointInterval", life % 2 == 0 ? "1h" : "5ms"))) {
            for (String sql : statements(life, views, targets, random)) {
              database.run(sql);
              undisturbed.run(sql);
            }
            for (Map.Entry<String, String> view : views.entrySet()) {
              assertThat(database.rows("SELECT k, v FROM " + view.getKey()))
                  .as("%s in %s", view.getKey(), views)
                  .containsExactlyInAnyOrderElementsOf(database.rows(view.getValue()));
            }
            database.run("INSERT INTO s VALUES (1, 5)");
            undisturbed.run("INSERT INTO s VALUES (1, 5)");
            directory = StoreFile.crashImage(directory, root.resolve(round + "-crash-" + life));
          }
        }
        try (Database database = new Database(directory, Map.of())) {
          for (Database each : List.of(database, undisturbed)) {
            for (String target : targets) {
              each.run("RESUME QUERY to_" + target);
            }
            each.awaitRows(
                "SELECT id, problem FROM sys.queries WHERE backlog > 0 OR state = 'failed'");
          }
          for (String target : targets) {
            assertThat(database.rows("SELECT * FROM " + target))
                .as("%s in %s", target, views)
                .containsExactlyInAnyOrderElementsOf(undisturbed.rows("SELECT * FROM " + target));
          }
        }
      }
    }
  }

  @Test
  void allReadersOfAViewSeeTheSameRandomValuesAlsoAfterACrash() throws Exception {
    Path directory = root.resolve("data");
    try (Database database = new Database(directory, Map.of("checkpointInterval", "1h"))) {
      database.run(
          STREAM,
          "CREATE MATERIALIZED VIEW drawn AS SELECT k, MAX(RAND()) AS r FROM s GROUP BY k",
          "CREATE MATERIALIZED VIEW above AS SELECT k, r FROM drawn");
      // Enough for the changes to be stored with no checkpoint.
      append(database, 60_000, 40_000);
      assertSameRows(database, "drawn", "above", 40_000);
      await().until(() -> !StoreFile.entries(root.resolve("data")).get("2").isEmpty());
      directory = StoreFile.crashImage(directory, root.resolve("crashed"));
    }
    try (Database database = new Database(directory, Map.of())) {
      assertSameRows(database, "drawn", "above", 40_000);
    }
  }

  @Test
  void aPausedQuerysBacklogOfChangesIsOnDiskAndGoesWithTheQuery() throws SQLException {
    Path directory = root.resolve("data");
    Map<String, ?> settings = Map.of("maxHistorySize", "1MiB", "checkpointInterval", "50ms");
    try (Database database = new Database(directory, settings)) {
      database.run(
          STREAM,
          TOTALS,
          "CREATE STREAM target (v BIGINT) WITH (TYPE='memory', RETAIN='1d')",
          "CREATE QUERY q AS INSERT INTO target SELECT STREAM v FROM totals WHERE MOD(v, 1000) = 0",
          "PAUSE QUERY q");
      append(database, 300_000, 1);
    }
    try (Database database = new Database(directory, settings)) {
      database.run("RESUME QUERY q");
      database.awaitRows(
          "SELECT COUNT(*), COUNT(DISTINCT v), MAX(v) FROM target", "300|300|300000");
      database.run("DROP QUERY q");
      assertThat(StoreFile.number(directory, "SELECT count(*) FROM log WHERE name = '2'")).isZero();
    }
  }

  @Test
  void theReadersOfAViewStopWithItAndGoOnWithIt() throws SQLException {
    Path directory = root.resolve("data");
    try (Database database = new Database(directory, Map.of("maxQueryState", "1MiB"))) {
      database.run(
          STREAM,
          // Groups go to the disk, but the rows of a data window do not.
          TOTALS.replace("FROM s", "FROM s#length(20000)"),
          "CREATE MATERIALIZED VIEW n AS SELECT COUNT(*) AS n FROM totals");
      append(database, 20_000, 20_000);
      database.awaitRows(
          "SELECT id FROM sys.queries WHERE state = 'failed' AND problem LIKE '%max-query-state%'"
              + " ORDER BY id",
          "n", "totals");
      database
          .assertRefused("54000", "SELECT STREAM * FROM n")
          .hasMessageContaining("'totals' has stopped");
      assertThat(database.warningsOf("SELECT * FROM n"))
          .singleElement()
          .asString()
          .contains("'totals' has stopped");
    }
    try (Database database = new Database(directory, Map.of())) {
      assertThat(database.rows("SELECT n FROM n")).containsExactly("20000");
    }
  }

  @Test
  void aViewThatWaitsForAnotherHoldsItsOwnStreamsBack() throws SQLException {
    try (Database database = new Database(Map.of("maxHistorySize", "6MiB"))) {
      database.run(
          STREAM,
          STREAM.replace(" s ", " t "),
          "CREATE MATERIALIZED VIEW slow AS SELECT COUNT(*) AS n FROM t WHERE"
              + " CHAR_LENGTH(UPPER(REPEAT('x', CAST(v AS INT)))) > 0",
          "CREATE MATERIALIZED VIEW joined AS SELECT slow.n, g.c FROM slow JOIN (SELECT COUNT(*) AS"
              + " c FROM s) g ON g.c > slow.n",
          "INSERT INTO t VALUES (0, 500000)" + ", (0, 500000)".repeat(199));
      append(database, 600_000, 1);
      assertThat(database.rows("SELECT * FROM joined")).containsExactly("200|600000");
    }
  }

  @Test
  void aViewOnAViewThatWaitsForItsTableAtARestartWaitsWithIt() throws Exception {
    Path directory = root.resolve("data");
    Path table = Files.writeString(root.resolve("prices.csv"), "k,price\n1,10\n");
    Map<String, ?> settings = Map.of("filesDir", root, "checkpointInterval", "1h");
    try (Database database = new Database(directory, settings)) {
      database.run(
          STREAM,
          "CREATE TABLE prices (k BIGINT, price BIGINT) WITH (TYPE='file', DATASOURCE='prices.csv',"
              + " CACHE_TTL='0s')",
          "CREATE MATERIALIZED VIEW billed AS SELECT s.v, price FROM s JOIN prices ON prices.k ="
              + " s.k",
          "CREATE MATERIALIZED VIEW dear AS SELECT * FROM billed WHERE price > 5");
      Files.move(table, root.resolve("away"));
      database.run("INSERT INTO s VALUES (1, 1)");
      directory = StoreFile.crashImage(directory, root.resolve("crashed"));
    }
    try (Database database = new Database(directory, settings)) {
      database.awaitRows("SELECT state FROM sys.queries WHERE kind = 'view'", "waiting", "waiting");
      Files.move(root.resolve("away"), table);
      database.awaitRows("SELECT * FROM dear", "1|10");
    }
  }

  @Test
  void aTableUnderAViewCanGainColumnsButNotMoveThem() throws Exception {
    Files.writeString(root.resolve("p.csv"), "k,note,price,more\n1,5,10,7\n");
    String table = "CREATE OR REPLACE TABLE p (%s) WITH (TYPE='file', DATASOURCE='p.csv')";
    try (Database database = new Database(Map.of("filesDir", root))) {
      database.run(
          STREAM,
          table.formatted("k BIGINT, price BIGINT, note BIGINT"),
          "CREATE MATERIALIZED VIEW billed AS SELECT s.v, price FROM s JOIN p ON p.k = s.k",
          table.formatted("k BIGINT, price BIGINT, note BIGINT, more BIGINT"));
      database.assertRefused("2BP01", table.formatted("k BIGINT, price BIGINT"));
      database.run("INSERT INTO s VALUES (1, 1)");
      assertThat(database.rows("SELECT * FROM billed")).containsExactly("1|10");
    }
  }

  @Test
  void aViewOnAViewThatHadToBeRebuiltIsRebuiltToo() throws SQLException {
    Path directory = root.resolve("data");
    try (Database database = new Database(directory, Map.of())) {
      database.run(
          STREAM.replace("=1", "=9"),
          TOTALS,
          "CREATE MATERIALIZED VIEW overall AS SELECT SUM(v) AS v FROM totals",
          "INSERT INTO s VALUES (1, 1), (1, 2), (2, 4)");
      assertThat(database.rows("SELECT v FROM overall")).containsExactly("7");
    }
    StoreFile.run(directory, "UPDATE catalog SET sql = replace(sql, 'SUM', 'MAX') WHERE id = 2");
    try (Database database = new Database(directory, Map.of())) {
      assertThat(database.rows("SELECT v FROM overall")).containsExactly("6");
    }
  }

  @Test
  void aViewKeepsItsRowsAndThoseOfAnotherThroughAnEndAndARestart() throws SQLException {
    Path directory = root.resolve("data");
    try (Database database = new Database(directory, Map.of())) {
      database.run(
          STREAM,
          STREAM.replace(" s ", " t "),
          TOTALS,
          "CREATE MATERIALIZED VIEW united AS SELECT k, v FROM totals UNION ALL SELECT k, v FROM"
              + " t#unique(k)",
          "INSERT INTO s VALUES (1, 1), (1, 2)",
          "INSERT INTO t VALUES (7, 7)",
          "ADVANCE STREAM t TO END");
      assertThat(database.rows("SELECT * FROM united ORDER BY k")).containsExactly("1|3", "7|7");
    }
    try (Database database = new Database(directory, Map.of())) {
      database.run("INSERT INTO t VALUES (8, 8)", "INSERT INTO s VALUES (2, 2)");
      database.awaitRows("SELECT * FROM united ORDER BY k", "1|3", "2|2", "7|7", "8|8");
    }
  }

  @Test
  void viewsThatTheFilterIndexServesCloseTheirWindowsByOtherKeysEvents() throws Exception {
    Path directory = root.resolve("data");
    String select =
        "SELECT window_end, SUM(v) AS v FROM TABLE(TUMBLE(TABLE e, DESCRIPTOR(ts), INTERVAL '1'"
            + " SECOND)) WHERE k = %d GROUP BY window_start, window_end";
    Random random = Fuzzing.random(3);
    long time = 0;
    for (int life = 0; life < 3; life++) {
      try (Database database = new Database(directory, Map.of("checkpointInterval", "10ms"))) {
        database.run(
            "CREATE STREAM IF NOT EXISTS e (k BIGINT, v BIGINT, ts DATETIME) WITH (TYPE='memory',"
                + " TIMESTAMP='ts', RETAIN='1d')");
        for (int key = 0; key < 6; key++) {
          database.run(
              "CREATE MATERIALIZED VIEW IF NOT EXISTS of_" + key + " AS " + select.formatted(key));
        }
        for (int event = 0; event < 40; event++) {
          time += random.nextInt(700);
          database.run(
              "INSERT INTO e VALUES (%d, %d, %d)".formatted(random.nextInt(9), event, time));
        }
        time += 1000;
        database.run("INSERT INTO e VALUES (99, 0, " + time + ")");
        for (int key = 0; key < 6; key++) {
          assertThat(database.rows("SELECT * FROM of_" + key))
              .containsExactlyInAnyOrderElementsOf(database.rows(select.formatted(key)));
        }
        directory = StoreFile.crashImage(directory, root.resolve("crash-" + life));
      }
    }
  }

  /** Notes each view with a plain SELECT of it on the streams alone, and each query's target. */
  private static List<String> statements(
      int life, Map<String, String> views, List<String> targets, Random random) {
    List<String> statements = new ArrayList<>();
    if (life == 0) {
      statements.add(STREAM.replace("=1", "='1d'"));
      statements.add(STREAM.replace("=1", "='1d'").replace(" s ", " t "));
    }
    for (int step = 0; step < 30; step++) {
      List<String> readable = new ArrayList<>(views.keySet());
      if (step % 10 == 0) {
        readable.addAll(List.of("s", "t"));
        String shape = pick(SHAPES, random);
        String first = pick(readable, random);
        String second = pick(readable, random);
        String name = "v" + views.size();
        statements.add(
            "CREATE MATERIALIZED VIEW " + name + " AS " + shape.formatted(first, second));
        views.put(name, shape.formatted(inline(first, views), inline(second, views)));
      } else if (step == 15) {
        String target = "target" + life;
        targets.add(target);
        statements.add("CREATE STREAM " + target + " () WITH (TYPE='memory', RETAIN='1d')");
        statements.add(
            "CREATE QUERY to_%s AS INSERT INTO %s SELECT IRSTREAM * FROM (%s)"
                .formatted(
                    target,
                    target,
                    "SELECT k, v FROM %s UNION ALL SELECT k, v FROM %s"
                        .formatted(pick(readable, random), pick(readable, random))));
      } else if (step == 25) {
        statements.add(
            (random.nextBoolean() ? "PAUSE" : "RESUME") + " QUERY to_" + pick(targets, random));
      } else {
        statements.add(
            "INSERT INTO %s VALUES (%d, %d), (%d, %d)"
                .formatted(
                    pick(List.of("s", "t"), random),
                    random.nextInt(4),
                    random.nextInt(9),
                    random.nextInt(4),
                    random.nextInt(9)));
      }
    }
    return statements;
  }

  private static String inline(String name, Map<String, String> views) {
    return views.containsKey(name) ? "(" + views.get(name) + ")" : name;
  }

  private static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static void append(Database database, int rows, int keys) throws SQLException {
    try (Appender appender = database.appender("s")) {
      for (long row = 0; row < rows; row++) {
        appender.append(row % keys).append(1L).endRow();
      }
    }
  }

  private static void assertSameRows(Database database, String one, String other, int count)
      throws SQLException {
    assertThat(
            database.rows(
                "SELECT COUNT(*), COUNT(a.k), COUNT(b.k) FROM %s a FULL JOIN %s b ON a.k = b.k AND a.r = b.r"
                    .formatted(one, other)))
        .containsExactly(count + "|" + count + "|" + count);
  }
}
