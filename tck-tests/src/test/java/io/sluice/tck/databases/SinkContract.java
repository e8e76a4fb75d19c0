package io.sluice.tck.databases;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What sinks do on every database. */
interface SinkContract {
  /** Tables with a unique index take the database's own upsert, and the others do not. */
  List<String> INDEXES = List.of("", " UNIQUE");

  Plant plant();

  String caselessText();

  String localTimestamp();

  String binary();

  /** A column {@code id} that numbers the rows. */
  String serial();

  /** Has {@code t} refuse a new row whose {@code n} is 13, and say "unlucky". */
  String[] refusingTrigger();

  @Test
  default void valuesTakeTheTablesTypes() throws SQLException {
    plant()
        .table(
            "(wall %s, ms bigint, d date, x numeric(5, 2), b %s, j text, f double precision, ok boolean, other int DEFAULT 7)"
                .formatted(localTimestamp(), binary()));
    plant()
        .sinkOf(
            "x DECIMAL(5, 2), wall DATETIME, ms DATETIME, d DATE, b BYTEA, f FLOAT, ok BOOLEAN, w"
                + " STRING",
            "SELECT STREAM x, wall, ms, d, b, f, ok, ARRAY[w] AS j FROM s",
            "TIME_ZONE='+02:00'");
    plant()
        .insert(
            "(1.25, '2024-03-10 00:30:00.005', '1970-01-01 00:00:01', '2024-03-02', X'41', 0.1,"
                + " TRUE, 'a''); DROP \\ 😀')");
    plant()
        .awaitRows(
            "SELECT ms, d, x, j, f, other FROM t WHERE wall = '2024-03-10 02:30:00.005' AND ok AND"
                + " length(b) = 1",
            "1000|2024-03-02|1.25|[\"a'); DROP \\\\ 😀\"]|0.1|7");
    plant().insert("(NULL" + ", NULL".repeat(7) + ")");
    plant()
        .awaitRows(
            "SELECT * FROM t WHERE x IS NULL", "null|null|null|null|null|[null]|null|null|7");
  }

  @Test
  default void aRowThatTheTableRefusesCostsNoOther() throws SQLException {
    plant()
        .table("(n int NOT NULL UNIQUE, CONSTRAINT not_700 CHECK (n <> 700))", refusingTrigger());
    plant().sink("n BIGINT");
    plant()
        .insert(
            IntStream.range(0, 1200).mapToObj(n -> "(" + n + "), ").collect(Collectors.joining())
                + "(NULL), (5), (1200)");
    plant().awaitRows("SELECT count(*), max(n) FROM t", "1199|1200");
    plant().awaitErrors("The table t refuses a row", "not_700", "unlucky");
  }

  @Test
  default void aKeyedTableEndsUpAsAMapWould() throws SQLException {
    for (String more :
        List.of(
            "",
            ", UNIQUE (b, a)",
            ", note int, UNIQUE (a, b)",
            ", " + serial() + ", UNIQUE (a, b)")) {
      plant().table("(a int, b varchar(5), v bigint" + more + ")");
      plant()
          .sinkOf(
              "a BIGINT, b STRING, v BIGINT",
              "SELECT STREAM sum(v) AS v, a, b FROM s GROUP BY a, b HAVING sum(v) <> 0",
              "KEY='b, a'");
      Random random = new Random(1);
      Map<String, Integer> sums = new HashMap<>();
      for (int round = 0; round < 12; round++) {
        StringJoiner rows = new StringJoiner(", ");
        for (int row = round == 8 ? 1500 : 8; row > 0; row--) {
          String a =
              random.nextInt(4) == 0 ? "null" : String.valueOf(random.nextInt(round < 8 ? 2 : 400));
          String b = random.nextInt(4) == 0 ? "null" : "'k" + random.nextInt(2) + "'";
          int v = random.nextBoolean() ? 1 : -1;
          rows.add("(%s, %s, %d)".formatted(a, b, v));
          sums.merge(
              a + "|" + b.replace("'", ""),
              v,
              (old, added) -> old + added == 0 ? null : old + added);
        }
        plant().insert(rows.toString());
        plant()
            .awaitRows(
                "SELECT a, b, v FROM t",
                sums.entrySet().stream()
                    .map(sum -> sum.getKey() + "|" + sum.getValue())
                    .toArray(String[]::new));
      }
      assertThat(plant().sluice().rows("SELECT * FROM sys.errors")).isEmpty();
    }
  }

  @Test
  default void keysThatDifferByCaseNeverShareARow() throws SQLException {
    for (String index : INDEXES) {
      plant().table("(k " + caselessText() + index + ", v int)");
      plant().sums("STRING");
      plant().insert("('pump', 1), ('PUMP', 10), ('fan', 1)");
      plant().awaitRows("SELECT * FROM t", "pump|1", "fan|1");
      plant().insert("('PUMP', 10), ('Fan', 10), ('fan', 1)");
      plant().awaitRows("SELECT * FROM t", "pump|1", "fan|2");
      plant().awaitErrors("cannot hold the key 'PUMP'", "cannot hold the key 'Fan'");
      plant().insert("('PUMP', -20), ('FAN', 5), ('fan', -2)");
      plant().insert("('FAN', 1)");
      plant().awaitRows("SELECT * FROM t", "pump|1", "FAN|6");
    }
  }

  @Test
  default void rowsOfOthersThatTheDatabaseTakesForOneKeyAreLeftAlone() throws SQLException {
    plant().table("(k " + caselessText() + ", v int)");
    plant().sums("STRING");
    plant().insert("('pump', 1)");
    plant().awaitRows("SELECT * FROM t", "pump|1");
    plant().database().execute("INSERT INTO t VALUES ('PUMP', 50)");
    plant().insert("('pump', 1), ('a', 1)");
    plant().awaitRows("SELECT * FROM t", "pump|1", "PUMP|50", "a|1");
    plant().insert("('pump', -2), ('a', 1)");
    plant().awaitRows("SELECT * FROM t", "pump|1", "PUMP|50", "a|2");
    plant().awaitErrors("cannot hold the key 'pump'");
  }

  @Test
  default void aKeyThatTheColumnWouldChangeIsRefused() throws SQLException {
    for (String index : INDEXES) {
      plant().table("(k int" + index + ", v int)");
      plant().sums("STRING");
      plant().insert("('07', 10), ('7', 1), ('08', 10)");
      plant().awaitRows("SELECT * FROM t", "7|1");
      plant().insert("('07', -10), ('9', 1)");
      plant().awaitRows("SELECT * FROM t", "7|1", "9|1");
      plant().awaitErrors("cannot hold the key '07'", "cannot hold the key '08'");
    }
  }

  @Test
  default void theSecondPassThroughARepeatedHourDoesNotReplaceTheFirst() throws SQLException {
    plant().table("(k " + localTimestamp() + " UNIQUE, v int)");
    plant().sums("DATETIME", "TIME_ZONE='Europe/Berlin'");
    plant().insert("('2024-10-27 00:30:00', 1), ('2024-10-27 01:30:00', 10)");
    plant().awaitErrors("TIME_ZONE has this local time twice");
    plant().insert("('2024-10-27 01:30:00', -10), ('2024-10-27 02:30:00', 2)");
    plant().awaitRows("SELECT v FROM t", "1", "2");
  }

  @Test
  default void aKeyOfAnyTypeFindsItsRowAgain() throws SQLException {
    String[][] keys = {
      {localTimestamp(), "DATETIME", "'2024-03-10 02:30:00.120'"},
      {localTimestamp(), "DATE", "'2024-03-02'"},
      {localTimestamp(), "STRING", "'2024-03-02 14:00:00'"},
      {localTimestamp(), "STRING", "'2024-03-02T14:00:00.5+02:00'"},
      {localTimestamp(), "BIGINT", "1709388000000"},
      {"bigint", "DATETIME", "'2024-03-02 14:00:00.120'"},
      {"varchar(30)", "DATETIME", "'2024-03-02 14:00:00.120'"},
      {"date", "DATETIME", "'2024-03-02 00:00:00'"},
      {"date", "DATE", "'2024-03-02'"},
      {"date", "STRING", "'2024-03-02'"},
      {"time(3)", "TIME", "'14:00:00'"},
      {"numeric(6, 3)", "DECIMAL(5, 2)", "1.5"},
      {"numeric(6, 3)", "FLOAT", "0.1"},
      {"double precision", "FLOAT", "0.1"},
      {"int", "FLOAT", "2"},
      {"boolean", "BOOLEAN", "TRUE"},
      {"char(5)", "STRING", "'ab'"},
      {"char(5)", "BIGINT", "12"},
      {binary(), "BYTEA", "X'00FF'"}
    };
    for (String[] key : keys) {
      plant().table("(k " + key[0] + " UNIQUE, v int, note int)");
      plant().sums(key[1]);
      for (String[] expected : new String[][] {{"1"}, {"2"}, {}}) {
        plant().insert("(%s, %d)".formatted(key[2], expected.length == 0 ? -2 : 1));
        plant().awaitRows("SELECT v FROM t", expected);
      }
    }
  }

  @Test
  default void anUpdateKeepsTheOtherColumnsAndDrawsNoNumber() throws SQLException {
    plant()
        .table(
            "(" + serial() + ", k int UNIQUE, v int, note varchar(9))",
            "INSERT INTO t (k, note) VALUES (1, 'mine')");
    plant().sums("BIGINT");
    for (int sum = 1; sum <= 3; sum++) {
      plant().insert("(1, 1)");
      plant().awaitRows("SELECT * FROM t", "1|1|" + sum + "|mine");
    }
    plant().insert("(2, 1)");
    plant().awaitRows("SELECT * FROM t", "1|1|3|mine", "2|2|1|null");
  }

  @Test
  default void anotherUniqueIndexRefusesARowAndChangesNoOther() throws SQLException {
    plant().table("(v int UNIQUE, k int UNIQUE)");
    plant().sums("BIGINT");
    plant().insert("(1, 10), (2, 20)");
    plant().awaitRows("SELECT k, v FROM t", "1|10", "2|20");
    plant().insert("(2, -10), (3, 10), (4, 40)");
    plant().awaitRows("SELECT k, v FROM t", "1|10", "2|20", "4|40");
    plant().awaitErrors("refuses a row");
  }

  @Test
  default void twoQueriesThatWriteTheSameKeysLoseNoRow() throws SQLException {
    plant().table("(k int PRIMARY KEY, a int, b int)");
    plant().sinkOf("k BIGINT", "SELECT STREAM k, 1 AS a FROM s", "KEY='k'");
    plant().sluice().run("CREATE QUERY q2 AS INSERT INTO target SELECT STREAM k, 2 AS b FROM s");
    for (int k = 0; k < 100; k++) {
      plant().insert("(" + k + ")");
    }
    plant().awaitRows("SELECT count(*) FROM t WHERE a = 1 AND b = 2", "100");
  }

  @Test
  default void aSchemalessValueOfTheWrongTypeCostsOnlyItsRow() throws SQLException {
    plant().table("(n int, v int CHECK (v > 1 AND v < 9))");
    plant().sinkOf("", "SELECT STREAM n, v FROM s");
    plant()
        .sluice()
        .run(
            "INSERT INTO s (n, v) VALUES (1, TRUE)",
            "INSERT INTO s (n, v) VALUES (2, 'high')",
            "INSERT INTO s (n, v) VALUES (3, 5)");
    plant().awaitRows("SELECT * FROM t", "3|5");
  }

  @Test
  default void aKeyedTableEndsUpExactOverAnOutageAndARestartOfTheEngine() throws Exception {
    plant().table("(k varchar(5) UNIQUE, v bigint)");
    plant().sums("STRING");
    plant().insert("('a', 1), ('b', 2), (NULL, 3), ('a', 4)");
    plant().awaitRows("SELECT * FROM t", "a|5", "b|2", "null|3");
    plant().database().stop();
    try {
      plant().insert("('b', -2), (NULL, 1)");
      plant().sluice().awaitStatus("sys.queries", "is unavailable");
      plant().sluice().close();
      plant().sluice().start();
      plant().insert("('c', 7), ('a', 1)");
    } finally {
      plant().database().start();
    }
    plant().awaitRows("SELECT * FROM t", "a|6", "c|7", "null|4");
  }

  @Test
  default void aSinkFollowsItsTableAndStopsOnceAColumnIsGone() throws SQLException {
    plant().table("(k int UNIQUE, v int)");
    plant().sums("BIGINT");
    for (int sum = 1; sum <= 16; sum++) {
      if (sum == 9) {
        plant().table("(note int, v varchar(9), k varchar(9))");
      }
      plant().insert("(1, 1)");
      plant().awaitRows("SELECT k, v FROM t", "1|" + sum);
    }
    plant().database().execute("ALTER TABLE t DROP COLUMN v");
    plant().insert("(1, 1)");
    plant().sluice().awaitStatus("sys.queries", "no column v");
  }

  @Test
  default void aColumnThatNoRowCouldFillStopsTheQueryAndCostsNoRow() throws SQLException {
    plant().table("(n int, site int NOT NULL)");
    plant().sink("n BIGINT");
    plant().insert("(1), (2)");
    plant().sluice().awaitStatus("sys.queries", "needs a column that the query lacks");
    plant().table("(n int, site int NOT NULL DEFAULT 7)");
    plant().sluice().run("RESUME QUERY q");
    plant().awaitRows("SELECT * FROM t", "1|7", "2|7");
  }
}
