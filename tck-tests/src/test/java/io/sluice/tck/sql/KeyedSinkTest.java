package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.tck.Results;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A table behind a sink with KEY holds the query's result, whatever its keys and through edits. */
class KeyedSinkTest {
  private static final String TOTALS =
      "SELECT STREAM k, SUM(v) AS v FROM %s GROUP BY k HAVING SUM(v) > %d";

  private final String url = "jdbc:h2:mem:" + UUID.randomUUID();
  private Connection outside;

  @TempDir Path root;

  @BeforeEach
  void createTable() throws SQLException {
    outside = DriverManager.getConnection(url, "sa", "");
    onOutside("CREATE TABLE t (k BIGINT PRIMARY KEY, v BIGINT, note VARCHAR)");
  }

  @AfterEach
  void closeDatabase() throws SQLException {
    outside.close();
  }

  /** Rows leave the first in their order of entry, and the second in any. */
  @ParameterizedTest
  @ValueSource(strings = {"#length(12)", "#unique(id)"})
  void aKeyHasItsLatestRowForAsLongAsItHasAny(String window) throws Exception {
    Random random = new Random(1);
    Map<Integer, int[]> result = new LinkedHashMap<>();
    int value = 0;
    for (int start = 0; start < 3; start++) {
      try (Database database = open("data")) {
        if (start == 0) {
          define(database, "", "SELECT STREAM k, v FROM s" + window);
        }
        for (int round = 0; round < 8; round++) {
          StringJoiner rows = new StringJoiner(", ", "INSERT INTO s VALUES ", "");
          for (int left = 1 + random.nextInt(20); left > 0; left--) {
            int id = window.contains("unique") ? random.nextInt(12) : value % 12;
            int[] row = {random.nextInt(1 + random.nextInt(6)), value++};
            result.remove(id);
            result.put(id, row);
            rows.add("(%d, %d, %d, 0)".formatted(id, row[0], row[1]));
          }
          database.run(rows.toString());
          Map<Integer, String> latest = new TreeMap<>();
          result.values().forEach(row -> latest.put(row[0], row[0] + "|" + row[1]));
          awaitTable(database, latest.values().toArray(String[]::new));
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"s,true", "s,false", "m,true", "m,false"})
  void anEditDeletesOnlyTheKeysThatTheNewQueryLacks(String input, boolean stores) throws Exception {
    try (Database database = stores ? open("data") : new Database()) {
      define(database, ", RETAIN=100", TOTALS.formatted(input, 0));
      insert(database, 1, 2, 3);
      awaitTable(database, "1|1", "2|2", "3|3");
      onOutside("UPDATE t SET note = 'kept'", "INSERT INTO t VALUES (9, 9, 'kept')");

      database.run(query(TOTALS.formatted(input, 1)));
      awaitTable(database, "2|2", "3|3", "9|9");
      database.run(
          query("SELECT STREAM k, MAX(v) AS v FROM %s WHERE k <> 2 GROUP BY k".formatted(input)));
      awaitTable(database, "1|1", "3|3", "9|9");
      database.run(query("SELECT STREAM k, v FROM %s WHERE k > 1".formatted(input)));
      awaitTable(database, "2|2", "3|3", "9|9");
      assertThat(table("SELECT k FROM t WHERE note = 'kept' ORDER BY k")).containsExactly("3", "9");
    }
  }

  @Test
  void itFollowsAStoredTableThroughACrash() throws Exception {
    try (Database database = open("data")) {
      database.run(
          "CREATE TABLE kept (k BIGINT PRIMARY KEY, v BIGINT)",
          "INSERT INTO kept VALUES (1, 1), (2, 2), (3, 3)");
      define(database, "", "SELECT STREAM k, v FROM kept");
      awaitTable(database, "1|1", "2|2", "3|3");
      database.run(
          "PAUSE QUERY q", "UPDATE kept SET k = 4 WHERE k = 1", "DELETE FROM kept WHERE k = 2");
      StoreFile.crashImage(root.resolve("data"), root.resolve("image"));
    }
    try (Database database = open("image")) {
      database.run("RESUME QUERY q", "UPDATE kept SET v = v + 10");
      awaitTable(database, "3|13", "4|11");
    }
  }

  @Test
  void staleKeysOutlastFurtherEditsAndACrash() throws Exception {
    try (Database database = open("data")) {
      define(database, ", RETAIN=100", TOTALS.formatted("s", 0));
      insert(database, 1, 2, 3);
      awaitTable(database, "1|1", "2|2", "3|3");
      database.run(
          "PAUSE QUERY q", query(TOTALS.formatted("s", 1)), query(TOTALS.formatted("s", 2)));
      StoreFile.crashImage(root.resolve("data"), root.resolve("image"));
    }
    try (Database database = open("image")) {
      database.run("RESUME QUERY q");
      awaitTable(database, "3|3");
    }
  }

  @Test
  void anEditThatCouldNotDeleteItsStaleKeysIsRefused() throws Exception {
    try (Database database = open("data")) {
      define(database, ", RETAIN=1", TOTALS.formatted("s", 0));
      insert(database, 1, 2, 3);
      awaitTable(database, "1|1", "2|2", "3|3");
      database
          .assertRefused("2BP01", query(TOTALS.formatted("s", 1)))
          .hasMessageContainingAll("keys in its sink", "DROP QUERY q");

      database.run(
          query(
              "SELECT STREAM k, 10 * SUM(v) AS v FROM s WHERE v <> 4 GROUP BY k HAVING SUM(v) >"
                  + " 0"));
      insert(database, 4, 5);
      awaitTable(database, "1|1", "2|2", "3|3", "5|50");
    }
  }

  @Test
  void aQueryWhoseRowsNeverChangeNeedsNoHistoryToBeEdited() throws Exception {
    try (Database database = open("data")) {
      define(database, ", RETAIN=1", "SELECT STREAM k, v FROM s");
      insert(database, 1, 2);
      awaitTable(database, "1|1", "2|2");
      database.run(query(TOTALS.formatted("s", 0)));
      insert(database, 3, 3);
      awaitTable(database, "1|1", "2|2", "3|6");
    }
  }

  @Test
  void anEditToUpsertsOnlyDeletesNoKey() throws Exception {
    try (Database database = open("data")) {
      define(database, ", RETAIN=100", TOTALS.formatted("s", 0));
      insert(database, 1, 2);
      awaitTable(database, "1|1", "2|2");
      onOutside("UPDATE t SET note = 'kept'");
      database.run(
          query("SELECT /*+ EMIT_EVERY('1s') */ STREAM k, 10 * SUM(v) AS v FROM s GROUP BY k"));
      awaitTable(database, "1|10", "2|20");
      assertThat(table("SELECT note FROM t")).containsExactly("kept", "kept");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"10 * SUM(v) AS v", "'new' AS note, 10 * SUM(v) AS v"})
  void aKeyIsSharedRightlyAfterAnEditThatKeepsTheState(String values) throws Exception {
    String select = "SELECT STREAM k, %s FROM s GROUP BY k, id HAVING SUM(v) > 0";
    try (Database database = open("data")) {
      define(database, ", RETAIN=1", select.formatted("SUM(v) AS v"));
      insert(database, 1, 2);
      awaitTable(database, "1|1", "2|2");
      database.run(query(select.formatted(values)), "INSERT INTO s VALUES (7, 1, 5, 9000)");
      awaitTable(database, "1|50", "2|2");
      database
          .assertRefused("2BP01", query(select.formatted("SUM(v) AS v")))
          .hasMessageContainingAll("share a key", "DROP QUERY q");

      database.run("INSERT INTO s VALUES (1, 1, -1, 9000), (2, 2, 1, 9000)");
      awaitTable(database, "1|50", "2|30");
      database.run("INSERT INTO s VALUES (7, 1, -5, 9000)");
      awaitTable(database, "2|30");
    }
  }

  @Test
  void theKeysOfTheSinkAreStillKnownAfterAColumnIsAdded() throws Exception {
    String select =
        "SELECT STREAM k, SUM(v) AS v, 'new' AS note FROM s GROUP BY k HAVING SUM(v) > ";
    try (Database database = open("data")) {
      define(database, ", RETAIN=1", TOTALS.formatted("s", 0));
      insert(database, 1, 2);
      awaitTable(database, "1|1", "2|2");
      database.run(query(select + 0), "INSERT INTO s VALUES (3, 3, 0, 9000)");
      awaitTable(database, "1|1", "2|2");
      database.assertRefused("2BP01", query(select + 1)).hasMessageContaining("keys in its sink");
    }
  }

  private Database open(String name) throws SQLException {
    return new Database(root.resolve(name), Map.of());
  }

  private void define(Database database, String keys, String select) throws SQLException {
    database.run(
        "CREATE STREAM s (id BIGINT, k BIGINT, v BIGINT, ts DATETIME) WITH (TYPE='memory',"
            + " TIMESTAMP='ts', CTI_DELAY='0s'"
            + keys
            + ")",
        "CREATE MATERIALIZED VIEW m AS SELECT k, v FROM s",
        "CREATE CONNECTION db WITH (TYPE='jdbc', URL='" + url + "', USERNAME='sa')",
        "CREATE SINK t WITH (TYPE='jdbc', CONF_KEY='db', DATASOURCE='t', KEY='k')",
        query(select));
  }

  private static String query(String select) {
    return "CREATE OR REPLACE QUERY q AS INSERT INTO t " + select;
  }

  private static void insert(Database database, int... values) throws SQLException {
    for (int value : values) {
      database.run("INSERT INTO s VALUES (%d, %<d, %<d, %<d000)".formatted(value));
    }
  }

  private void onOutside(String... statements) throws SQLException {
    try (Statement statement = outside.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  private List<String> table(String sql) throws SQLException {
    try (Statement statement = outside.createStatement()) {
      return Results.rest(statement.executeQuery(sql));
    }
  }

  private void awaitTable(Database database, String... expected) {
    await()
        .atMost(Duration.ofSeconds(15))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .untilAsserted(
            () -> {
              assertThat(database.rows("SELECT backlog, problem FROM sys.queries WHERE id = 'q'"))
                  .containsExactly("0|null");
              assertThat(table("SELECT k, v FROM t ORDER BY k")).containsExactly(expected);
            });
  }
}
