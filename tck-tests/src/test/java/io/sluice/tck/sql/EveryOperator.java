package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Views and standing queries that between them have every operator, and seeded events for them. */
final class EveryOperator {
  private static final String TUMBLE =
      "TABLE(TUMBLE(TABLE s, DESCRIPTOR(ts), INTERVAL '1' SECOND))";
  private static final String BY_WINDOW = " GROUP BY window_start, window_end";

  private static final List<String> STREAMS =
      List.of(
          "CREATE STREAM s (k STRING, v BIGINT, x FLOAT, tags ARRAY(STRING), ts DATETIME) WITH"
              + " (TYPE='memory', TIMESTAMP='ts', CTI_DELAY='100ms', CTI_FREQUENCY=2)",
          "CREATE STREAM t (k STRING, v BIGINT, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts',"
              + " LATE_POLICY='adjust')",
          "CREATE STREAM e (k STRING, ts DATETIME, until DATETIME) WITH (TYPE='memory',"
              + " TIMESTAMP='ts', END_TIMESTAMP='until', EVENT_MODEL='edge')",
          "CREATE STREAM loose () WITH (TYPE='memory', TIMESTAMP='ts')",
          "CREATE TABLE places (k STRING, place STRING) WITH (TYPE='file', DATASOURCE='places.csv',"
              + " FORMAT='delimited')");

  private static final List<String> VIEWS =
      List.of(
          "SELECT k, COUNT(*) AS n, SUM(v) AS total, MIN(x) AS least FROM s GROUP BY k",
          "SELECT MAX(total) AS most, SUM(n) AS n FROM v0",
          "SELECT k, v FROM s#length(7)",
          "SELECT window_end, k, AVG(x) AS mean FROM "
              + TUMBLE
              + BY_WINDOW
              + ", k WITH (RETAIN='5s')",
          "SELECT a.k, a.v, b.v AS other FROM s#unique(k) a LEFT JOIN t#time(1 sec) b ON a.k = b.k",
          "SELECT k, SUM(v) AS total FROM loose GROUP BY k");

  private static final List<String> QUERIES =
      List.of(
          "STREAM k, 100 / v AS share FROM s WHERE x > 1",
          "STREAM window_end, k, COUNT(DISTINCT v) AS n, STDDEV(v) > 2 AS spread,"
              + " APPROX_COUNT_DISTINCT(v) AS about FROM "
              + TUMBLE
              + BY_WINDOW
              + ", k",
          "STREAM window_end, SUM(x) AS total, MAX(k) AS k FROM TABLE(HOP(TABLE s, DESCRIPTOR(ts),"
              + " INTERVAL '1' SECOND, INTERVAL '3' SECOND))"
              + BY_WINDOW,
          "STREAM window_end, SUM(v) AS total FROM TABLE(CUMULATE(TABLE s, DESCRIPTOR(ts), INTERVAL"
              + " '1' SECOND, INTERVAL '4' SECOND))"
              + BY_WINDOW,
          "STREAM window_start, k, COUNT(*) AS n FROM TABLE(SESSION(TABLE s PARTITION BY k,"
              + " DESCRIPTOR(ts), INTERVAL '0.3' SECOND))"
              + BY_WINDOW
              + ", k",
          "STREAM window_start, COUNT(*) AS n FROM TABLE(SNAPSHOT(TABLE e))" + BY_WINDOW,
          "STREAM window_end, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE e, DESCRIPTOR(ts), INTERVAL '1'"
              + " SECOND))"
              + BY_WINDOW,
          "STREAM window_end, k, v FROM " + TUMBLE,
          "STREAM SUM(v) AS total FROM s GROUP BY SLIDINGWINDOW(ms, 500)",
          "STREAM collect(v) AS vs FROM s GROUP BY COUNTWINDOW(5, 2)",
          "STREAM COUNT(*) AS n FROM s GROUP BY SESSIONWINDOW(ms, 2000, 150, TRUE)",
          "STREAM k, SUM(v) OVER (PARTITION BY k ORDER BY ts ROWS 3 PRECEDING) AS total, LAG(v)"
              + " OVER (PARTITION BY k ORDER BY ts) AS earlier FROM s",
          "STREAM MAX(v) OVER (ORDER BY ts RANGE INTERVAL '1' SECOND PRECEDING) AS most FROM s",
          "STREAM k, had_changed(true, k) AS changed FROM s",
          "STREAM k, v FROM (SELECT k, v, ROW_NUMBER() OVER (PARTITION BY k, v ORDER BY ts) AS n"
              + " FROM s) WHERE n = 1",
          "IRSTREAM k, x FROM (SELECT k, x, ROW_NUMBER() OVER (PARTITION BY k ORDER BY x DESC) AS n"
              + " FROM s) WHERE n <= 2",
          "STREAM window_end, x FROM (SELECT window_end, x, ROW_NUMBER() OVER (PARTITION BY"
              + " window_start, window_end ORDER BY x DESC) AS n FROM "
              + TUMBLE
              + ") WHERE n <= 2",
          "/*+ STATE_TTL('1s') */ IRSTREAM k, v, COUNT(*) AS n FROM s GROUP BY k, v",
          "STREAM DISTINCT k, tag FROM s, UNNEST(tags) AS tag",
          "STREAM COUNT(*) AS n FROM (SELECT k FROM s UNION ALL SELECT k FROM t) GROUP BY"
              + " TUMBLINGWINDOW(ss, 1)",
          "IRSTREAM k, SUM(v) AS total FROM s#time(1 sec) GROUP BY k",
          "STREAM k, v, MAX(x) AS most FROM s#length(5) GROUP BY k",
          "IRSTREAM k, v FROM s#time(1 sec)",
          "IRSTREAM MIN(v) AS least FROM s#time_batch(1 sec)",
          "IRSTREAM k, v FROM s#length_batch(4)",
          "IRSTREAM DISTINCT k FROM s#groupwin(k)#length(2)",
          "IRSTREAM k, v FROM s#firstunique(k, v)",
          "STREAM s.v, t.v AS other FROM s FULL JOIN t ON s.k = t.k AND t.ts BETWEEN s.ts AND s.ts"
              + " + INTERVAL '0.3' SECOND",
          "STREAM a.v, b.v AS other FROM "
              + TUMBLE
              + " a JOIN TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' SECOND)) b ON a.k = b.k"
              + " AND a.window_start = b.window_start AND a.window_end = b.window_end",
          "IRSTREAM s.k, s.v FROM s LEFT JOIN t ON s.k = t.k AND s.v = t.v AND t.v < 2",
          "IRSTREAM a.v, b.v AS other FROM s#length(2) a JOIN s#length(3) b ON a.k = b.k",
          "IRSTREAM s.v, place FROM s#length(3) JOIN places ON s.k = places.k",
          "STREAM * FROM s MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts MEASURES FIRST(a.v) AS low,"
              + " SUM(b.v) AS total PATTERN (a b+ c) WITHIN INTERVAL '2' SECOND DEFINE b AS b.v >"
              + " PREV(b.v), c AS c.v < PREV(c.v))",
          "IRSTREAM v, (SELECT MAX(x) FROM s#length(4)) AS most FROM s#length(3) WHERE k IN (SELECT"
              + " k FROM t#time(1 sec))",
          "STREAM s.v, t.v AS other FROM s UNIDIRECTIONAL LEFT JOIN t#unique(k) ON s.k = t.k",
          "IRSTREAM * FROM v1");

  private EveryOperator() {}

  /** The settings that its definitions need. */
  static Map<String, Object> settings(Path files) throws IOException {
    Files.writeString(files.resolve("places.csv"), "k,place\nk0,north\nk1,south\n");
    return new HashMap<>(Map.of("filesDir", files));
  }

  static void define(Database database) throws SQLException {
    database.run(STREAMS.toArray(String[]::new));
    for (int view = 0; view < VIEWS.size(); view++) {
      database.run("CREATE MATERIALIZED VIEW v" + view + " AS " + VIEWS.get(view));
    }
    for (int query = 0; query < QUERIES.size(); query++) {
      database.run(
          "CREATE STREAM r" + query + " () WITH (TYPE='memory', RETAIN=1000000)",
          "CREATE QUERY q" + query + " AS INSERT INTO r" + query + " SELECT " + QUERIES.get(query));
    }
  }

  /**
   * Statements with events that are often out of order and at times late. One stream ends early.
   */
  static List<String> events(long seed, int steps) {
    Random random = new Random(seed);
    List<String> statements = new ArrayList<>();
    Deque<String> openEdges = new ArrayDeque<>();
    for (int step = 0; step < steps; step++) {
      long now = 10_000 + 300L * step;
      statements.add(
          "INSERT INTO s VALUES "
              + rows(
                  random,
                  now,
                  4,
                  () ->
                      "%d, %d.25, ARRAY['a', 't%d']"
                          .formatted(random.nextInt(8), random.nextInt(1000), random.nextInt(20))));
      if (step <= steps * 2 / 3) {
        statements.add(
            step < steps * 2 / 3
                ? "INSERT INTO t VALUES " + rows(random, now, 2, () -> "" + random.nextInt(8))
                : "ADVANCE STREAM t TO END");
      }
      if (step % 3 == 0) {
        statements.add(
            "INSERT INTO loose (k, v, ts) VALUES "
                + rows(random, now, 2, () -> "" + random.nextInt(8)));
      }
      if (openEdges.size() > 3 && random.nextBoolean()) {
        statements.add("INSERT INTO e VALUES (" + openEdges.pop() + ", " + now + ")");
      } else {
        openEdges.add("'k" + random.nextInt(3) + "', " + now);
        statements.add("INSERT INTO e VALUES (" + openEdges.getLast() + ", NULL)");
      }
    }
    statements.addAll(List.of("ADVANCE STREAM s TO END", "ADVANCE STREAM e TO END"));
    return statements;
  }

  /**
   * The rows of each view and all that each standing query has written, once they have caught up.
   */
  static Map<String, List<String>> results(Database database) throws SQLException {
    assertThat(database.rows("SELECT id, problem FROM sys.queries WHERE state = 'failed'"))
        .isEmpty();
    database.awaitRows("SELECT id FROM sys.queries WHERE backlog > 0");
    Map<String, List<String>> results = new LinkedHashMap<>();
    for (int view = 0; view < VIEWS.size(); view++) {
      results.put(
          VIEWS.get(view), database.rows("SELECT * FROM v" + view).stream().sorted().toList());
    }
    for (int query = 0; query < QUERIES.size(); query++) {
      results.put(
          QUERIES.get(query), database.rows("SELECT * FROM r" + query).stream().sorted().toList());
    }
    return results;
  }

  /** The results of the statements in an engine that never stops. */
  static Map<String, List<String>> undisturbed(
      List<String> statements, Map<String, Object> settings) throws SQLException {
    try (Database database = new Database(settings)) {
      define(database);
      database.run(statements.toArray(String[]::new));
      Map<String, List<String>> results = results(database);
      assertThat(results).allSatisfy((sql, rows) -> assertThat(rows).as(sql).isNotEmpty());
      return results;
    }
  }

  private static String rows(Random random, long now, int count, Supplier<String> values) {
    return IntStream.range(0, count)
        .mapToObj(
            row ->
                "('k%d', %s, %d)"
                    .formatted(random.nextInt(3), values.get(), now + random.nextInt(450)))
        .collect(Collectors.joining(", "));
  }
}
