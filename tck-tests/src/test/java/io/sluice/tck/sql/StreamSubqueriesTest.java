package io.sluice.tck.sql;

import static io.sluice.tck.Results.rest;
import static io.sluice.tck.Results.take;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.jdbc.Appender;
import io.sluice.jdbc.SluiceConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Subqueries in continuous queries, where a case cannot show them. */
class StreamSubqueriesTest {
  private static final String EVENTS =
      "CREATE STREAM a (id BIGINT, k BIGINT, v FLOAT, ts DATETIME) WITH (TYPE='memory',"
          + " TIMESTAMP='ts', RETAIN='1d')";
  private static final String OTHERS = EVENTS.replace("STREAM a", "STREAM others");
  private static final String TABLE = "CREATE TABLE stored (id BIGINT, k INTEGER, v FLOAT)";

  private static final String ITEMS =
      """
      id,
      k NOT IN (SELECT k FROM %1$s b WHERE b.v > 2),
      v IN (SELECT v FROM %1$s b WHERE b.k = a.k),
      v IN (SELECT v + a.k FROM %1$s b),
      EXISTS (SELECT * FROM %1$s b WHERE b.v > a.v AND b.id > 20 * a.k),
      EXISTS (SELECT * FROM %1$s b WHERE b.k = a.k AND b.v > a.v + 2),
      NOT EXISTS (SELECT * FROM %1$s b WHERE a.k <> 0 AND b.id + b.k <= 6 / a.k),
      v >= ALL (SELECT v FROM %1$s b WHERE b.k = a.k),
      v < ALL (SELECT MAX(v) FROM %1$s b WHERE b.k = a.k AND a.id > 5),
      (SELECT v - a.v FROM %1$s b WHERE b.id = 3 * a.id),
      (SELECT COUNT(DISTINCT k) FILTER (WHERE b.v > a.v) FROM %1$s b),
      (SELECT SUM(id) FROM %1$s b WHERE b.k = a.k HAVING COUNT(*) > 8)
      FROM a
      """;

  @TempDir Path directory;

  @Test
  void whatDoesNotChangeGivesTheRowsOfAPlainSelect() throws Exception {
    Random random = new Random(1);
    List<String> rows = rows(random, 60);
    Files.writeString(
        directory.resolve("rows.csv"), "id,k,v\n" + String.join("\n", rows).replace("NULL", ""));
    try (Database database = new Database(Map.of("filesDir", directory))) {
      database.run(
          EVENTS,
          OTHERS,
          TABLE,
          "CREATE TABLE looked_up (id BIGINT, k INTEGER, v FLOAT) WITH (TYPE='file',"
              + " DATASOURCE='rows.csv', FORMAT='delimited')",
          "INSERT INTO stored VALUES " + values(rows, ""));
      List<String> sources = List.of("stored", "looked_up", "others#keepall");
      List<ResultSet> results = new ArrayList<>();
      for (String source : sources) {
        results.add(database.query("SELECT STREAM " + ITEMS.formatted(source)));
      }
      database.run(
          "INSERT INTO others VALUES " + values(rows, ", 1"),
          "INSERT INTO a VALUES " + values(rows(random, 40), ", 2"),
          "ADVANCE STREAM a TO END",
          "ADVANCE STREAM others TO END");
      List<String> expected = database.rows("SELECT " + ITEMS.formatted("stored") + "ORDER BY id");
      for (int source = 0; source < sources.size(); source++) {
        assertThat(rest(results.get(source))).as(sources.get(source)).isEqualTo(expected);
      }
    }
  }

  @Test
  void viewsSubscriptionsAndReplaysReadWhatEachEventMet() throws Exception {
    String query =
        "id, (SELECT COUNT(*) FROM stored) AS n, (SELECT MAX(id) FROM others#length(2)) AS latest"
            + " FROM a WHERE EXISTS (SELECT * FROM others#lastevent)";
    try (Database database = new Database(directory, Map.of())) {
      database.run(
          EVENTS,
          OTHERS,
          TABLE,
          "CREATE MATERIALIZED VIEW met AS SELECT " + query,
          "CREATE SUBSCRIPTION feed AS SELECT STREAM " + query,
          "INSERT INTO others VALUES (7, 0, 0, 10)",
          "INSERT INTO a VALUES (1, 0, 0, 20)",
          "INSERT INTO stored VALUES (1, 1, 1)");
    }
    try (Database database = new Database(directory, Map.of())) {
      database.run(
          "INSERT INTO a VALUES (2, 0, 0, 40)",
          "INSERT INTO others VALUES (8, 0, 0, 30), (9, 0, 0, 50)");
      database.awaitRows("SELECT * FROM met ORDER BY id", "1|0|7", "2|1|8");
      assertThat(take(database.query("SELECT STREAM id, n, latest FROM feed"), 2))
          .containsExactly("1|0|7", "2|1|8");
      assertThat(take(database.query("SELECT /*+ REPLAY('1h') */ STREAM " + query), 2))
          .containsExactly("1|0|7", "2|1|8");
    }
  }

  @Test
  void onProcessingTimeAnEventSeesJustWhatCameBeforeIt() throws Exception {
    try (Database database = new Database()) {
      database.run(
          "CREATE STREAM a (id BIGINT) WITH (TYPE='memory')",
          "CREATE STREAM b (id BIGINT) WITH (TYPE='memory')");
      ResultSet rows =
          database.query(
              "SELECT id - (SELECT id FROM b#lastevent), id - (SELECT MAX(id) FROM a#length(2)), id"
                  + " - (SELECT MAX(id) FROM b#time(1 hour)) FROM a");
      SluiceConnection connection = database.connection().unwrap(SluiceConnection.class);
      try (Appender first = connection.appender("b");
          Appender second = connection.appender("a")) {
        for (long id = 0; id < 500; id++) {
          for (Appender appender : List.of(first, second)) {
            appender.append(id);
            appender.endRow();
            appender.flush();
          }
        }
      }
      assertThat(take(rows, 500)).containsOnly("0|0|0");
    }
  }

  @Test
  void anEndEdgeGetsWhatItsStartEdgeGot() throws Exception {
    try (Database database = new Database()) {
      database.run(
          OTHERS,
          "CREATE STREAM jobs (id BIGINT, ts DATETIME, ended DATETIME) WITH (TYPE='memory',"
              + " TIMESTAMP='ts', END_TIMESTAMP='ended', EVENT_MODEL='edge')");
      ResultSet rows = database.query("SELECT id, (SELECT id FROM others#lastevent) FROM jobs");
      database.run(
          "INSERT INTO others VALUES (7, 0, 0, 10), (8, 0, 0, 30), (9, 0, 0, 60)",
          "INSERT INTO jobs VALUES (1, 20, NULL), (2, 35, NULL), (1, 20, 40)");
      assertThat(take(rows, 3)).containsExactly("1|7", "2|8", "1|7");
    }
  }

  @Test
  void theRowsOfASubqueryCountAsState() throws Exception {
    try (Database database = new Database(Map.of("maxQueryState", "1MiB"))) {
      database.run(EVENTS);
      ResultSet rows = database.query("SELECT id FROM a WHERE -id IN (SELECT id FROM a#keepall)");
      database.run("INSERT INTO a SELECT n, n, n, n FROM GENERATE_SERIES(1, 30000) AS g(n)");
      assertThatThrownBy(() -> rest(rows)).hasMessageContaining("max-query-state");
    }
  }

  @Test
  void flinkRefusesAnEventThatReadsItsOwnPartitionedStream() throws Exception {
    String onFlink = "EXPLAIN CREATE QUERY q WITH (ENGINE='flink') AS INSERT INTO target ";
    String subquery = "SELECT id - (SELECT AVG(id) FROM %s#length(9)) AS d FROM %s";
    try (Database database = new Database(Map.of("connectors", "memory", "filesDir", directory))) {
      database.run(
          "CREATE CONNECTION k WITH (TYPE='kafka', SERVER='127.0.0.1:1')",
          "CREATE STREAM a (id BIGINT) WITH (TYPE='kafka', CONF_KEY='k', DATASOURCE='a')",
          "CREATE STREAM b (id BIGINT) WITH (TYPE='kafka', CONF_KEY='k', DATASOURCE='b')",
          "CREATE STREAM f (id BIGINT) WITH (TYPE='file', DATASOURCE='f.json')",
          "CREATE SINK target WITH (TYPE='kafka', CONF_KEY='k', DATASOURCE='o')");

      for (String query :
          List.of(
              subquery.formatted("a", "a"), "SELECT x.id FROM a x UNIDIRECTIONAL, a#lastevent y")) {
        assertThatThrownBy(() -> database.rows(onFlink + query))
            .hasMessageContaining("the partitions of 'a' have no common order");
      }
      for (String query : List.of(subquery.formatted("b", "a"), subquery.formatted("f", "f"))) {
        assertThat(database.rows(onFlink + query)).anyMatch(line -> line.contains("on one task"));
      }
    }
  }

  private static List<String> rows(Random random, int count) {
    return IntStream.range(0, count)
        .mapToObj(id -> id + "," + numberOrNull(random) + "," + numberOrNull(random))
        .toList();
  }

  private static String numberOrNull(Random random) {
    return random.nextInt(12) == 0 ? "NULL" : String.valueOf(random.nextInt(6));
  }

  private static String values(List<String> rows, String time) {
    return rows.stream().map(row -> "(" + row + time + ")").collect(Collectors.joining(", "));
  }
}
