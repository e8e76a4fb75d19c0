package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What devices send, as queries see it: live, in files and in stored history. */
class DeviceValuesTest {
  @TempDir private Path directory;

  @Test
  void aNullTestReadsNothingInside() throws Exception {
    String events =
        """
        {"id":1,"s":{"n":"bad","inner":{"n":"bad"}},"a":[{"n":"bad"}]}
        {"id":2,"s":{"n":2}}
        {"id":3,"s":"no struct","a":[]}
        """;
    Files.writeString(directory.resolve("a.json"), events);
    try (Database db = new Database(Map.of("filesDir", directory))) {
      db.run(
          "CREATE STREAM f (id BIGINT, s STRUCT(n BIGINT, \"inner\" STRUCT(n BIGINT)), a"
              + " ARRAY(STRUCT(n BIGINT))) WITH (TYPE='file', DATASOURCE='a.json')");
      assertThat(db.rows("SELECT id FROM f WHERE s IS NOT NULL")).containsExactly("1", "2");
      assertThat(db.rows("SELECT id FROM f WHERE s.\"inner\" IS NULL")).containsExactly("2");
      assertThat(db.rows("SELECT id FROM (SELECT * FROM f) WHERE a IS NOT NULL"))
          .containsExactly("1", "3");
      assertThat(db.rows("SELECT id, s.n FROM f WHERE s IS NOT NULL")).containsExactly("2|2");
      assertThat(db.rows("SELECT id FROM f WHERE a IS NOT NULL AND CARDINALITY(a) = 0"))
          .containsExactly("3");
    }
  }

  @Test
  void aTimeInSecondsIsInTheRightYearWhateverItsColumn() throws Exception {
    Files.writeString(directory.resolve("a.csv"), "ts\n1700000010\n1700000001\n");
    try (Database db = new Database(Map.of("filesDir", directory))) {
      for (String column : List.of("", "ts BIGINT", "ts DATETIME")) {
        db.run(
            "CREATE STREAM f ("
                + column
                + ") WITH (TYPE='file', DATASOURCE='a.csv', TIMESTAMP='ts')");
        assertThat(db.rows("SELECT STREAM UNIX_MILLIS(rowtime) FROM f"))
            .containsExactly("1700000010000", "1700000001000");
        db.run("DROP STREAM f");
      }
      db.run(
          "CREATE STREAM f (ts BIGINT) WITH (TYPE='file', DATASOURCE='a.csv', TIMESTAMP='ts',"
              + " LATE_POLICY='adjust')");
      assertThat(db.rows("SELECT STREAM ts FROM f")).containsExactly("1700000010", "1700000010");
    }
  }

  @Test
  void aSpreadsheetsDaysAreNotTheTimeOfASchemalessFile() throws Exception {
    Files.writeString(directory.resolve("a.csv"), "ts,n\n45353.5,1\n");
    try (Database db = new Database(Map.of("filesDir", directory))) {
      db.run("CREATE STREAM f () WITH (TYPE='file', DATASOURCE='a.csv', TIMESTAMP='ts')");
      assertThatThrownBy(() -> db.rows("SELECT n FROM f")).hasMessageContaining("spreadsheet");
    }
  }

  @Test
  void aBoundInNumbersNeverTakesSecondsForMilliseconds() throws Exception {
    Files.writeString(directory.resolve("s.csv"), "ts\n1700000000\n1700000010\n");
    Files.writeString(directory.resolve("ms.csv"), "ts\n1700000000000\n1700000000010\n");
    try (Database db = new Database(Map.of("filesDir", directory))) {
      for (String column : List.of("", "ts BIGINT")) {
        for (String name : List.of("s", "ms")) {
          db.run(
              "CREATE STREAM %s (%s) WITH (TYPE='file', DATASOURCE='%1$s.csv', TIMESTAMP='ts')"
                  .formatted(name, column));
        }
        for (String sql :
            List.of(
                "SELECT STREAM b.ts - a.ts FROM %s a JOIN %<s b ON b.ts BETWEEN a.ts + 1 AND a.ts +"
                    + " 60",
                "SELECT STREAM * FROM (SELECT ts - MIN(ts) OVER (ORDER BY ts RANGE 60 PRECEDING) AS"
                    + " n FROM %s) WHERE n > 0")) {
          assertThat(db.rows(sql.formatted("ms"))).containsExactly("10");
          assertThat(db.warningsOf(sql.formatted("s")))
              .anyMatch(warning -> warning.contains("INTERVAL"));
        }
        assertThat(
                db.rows(
                    "SELECT STREAM b.ts - a.ts FROM s a JOIN s b ON b.rowtime > a.rowtime AND"
                        + " b.rowtime < a.rowtime + INTERVAL '1' MINUTE"))
            .containsExactly("10");
        db.run("DROP STREAM s", "DROP STREAM ms");
      }
    }
  }

  @Test
  void anySchemalessFieldIsATimeInTheUnitThatItShows() throws SQLException {
    try (Database db = new Database()) {
      db.run("CREATE STREAM s () WITH (TYPE='memory', RETAIN=100)");
      for (String time :
          List.of("1700006400", "1700006400000", "1700006400000000", "\"2023-11-14 24:00\"")) {
        db.run("INSERT INTO s VALUES ('{\"seen\":" + time + "}')");
      }
      assertThat(
              db.rows(
                  "SELECT COUNT(*) FROM s WHERE CAST(seen AS DATETIME) = TIMESTAMP '2023-11-15"
                      + " 00:00:00' AND YEAR(seen) = 2023 AND CAST(seen AS DATE) = DATE"
                      + " '2023-11-15' AND seen > TIMESTAMP '2023-01-01 00:00:00'"))
          .containsExactly("4");
    }
  }

  @Test
  void eachSpellingReadsItsOwnKeyAndOtherwiseCaseIsIgnored() throws SQLException {
    try (Database db = new Database(directory, Map.of())) {
      db.run(
          "CREATE STREAM s () WITH (TYPE='memory', RETAIN=100, TIMESTAMP='T')",
          "CREATE MATERIALIZED VIEW v AS SELECT Id, MAX(e) AS small, MAX(E) AS big FROM s GROUP BY"
              + " id",
          "INSERT INTO s VALUES"
              + " ('{\"T\":1,\"t\":7,\"id\":1,\"e\":2,\"E\":30,\"o\":{\"x\":1,\"X\":2}}'),"
              + " ('{\"T\":2,\"id\":1,\"E\":1,\"e\":3}')");
      db.awaitRows("SELECT * FROM v", "1|3|30");
    }
    try (Database db = new Database(directory, Map.of())) {
      assertThat(db.rows("SELECT e, E, t, T, o.x, o.X FROM s WHERE E > 5"))
          .containsExactly("2|30|7|1|1|2");
      assertThat(db.rows("SELECT x.e + x.E FROM (SELECT * FROM s WHERE e = 2) x"))
          .containsExactly("32");
      assertThat(db.rows("SELECT e, SUM(E) FROM s GROUP BY e ORDER BY 1"))
          .containsExactly("2|30", "3|1");
      assertThat(db.rows("SELECT e AS a, E AS b FROM s GROUP BY e, E ORDER BY b"))
          .containsExactly("3|1", "2|30");
      assertThat(
              db.rows("SELECT a.e, b.E FROM s a JOIN s b ON a.ID = b.id AND a.e = 2 AND b.e = 3"))
          .containsExactly("2|1");
      assertThat(
              db.rows(
                  "SELECT ID + 1, SUM(e) AS Total FROM s GROUP BY id + 1 HAVING TOTAL > 1 AND total"
                      + " < 9 ORDER BY Id + 1"))
          .containsExactly("2|5");
      assertThat(db.rows("SELECT DISTINCT id FROM s ORDER BY ID")).containsExactly("1");
      assertThat(
              db.rows(
                  "SELECT id, n FROM s MATCH_RECOGNIZE (PARTITION BY Id ORDER BY T MEASURES A.E -"
                      + " B.e AS n PATTERN (A B) DEFINE B AS B.ID = 1)"))
          .containsExactly("1|27");
      try (ResultSet result = db.query("SELECT e, E FROM s")) {
        assertThat(result.getMetaData().getColumnLabel(2)).isEqualTo("E");
      }
    }
  }
}
