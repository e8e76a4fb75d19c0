package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Names and time fields that could be read in two ways. */
class FieldMeaningsTest {
  @TempDir private Path directory;

  @Test
  void aKeyThatWasSentAsNullIsNotItsAlias() throws SQLException {
    String later = "SELECT n * 10 AS t, t, pi IS NULL FROM s";
    String[] rows = {"10|10|false", "20|null|true", "30|7|false", "40|null|false"};
    try (Database db = new Database(directory, Map.of())) {
      db.run(
          "CREATE STREAM s () WITH (TYPE='memory', RETAIN=1000)",
          "CREATE MATERIALIZED VIEW v AS SELECT n * 10 AS t, n FROM s WHERE t > 0",
          "INSERT INTO s VALUES ('{\"n\":1}'), ('{\"n\":2,\"t\":null,\"pi\":null}'),"
              + " ('{\"n\":3,\"t\":7}'), ('{\"n\":4,\"T\":null}')");
      db.awaitRows("SELECT n FROM v ORDER BY n", "1", "3");
      assertThat(db.rows(later)).containsExactly(rows);
    }
    try (Database db = new Database(directory, Map.of())) {
      assertThat(db.rows(later)).containsExactly(rows);
      assertThat(db.rows("SELECT 100 AS t, SUM(t), COUNT(t) FROM s")).containsExactly("100|107|2");
      assertThat(db.rows("SELECT n AS t FROM (SELECT * FROM s) WHERE t IS NULL"))
          .containsExactly("2", "4");
      db.run("INSERT INTO s VALUES " + "('{\"n\":0}'), ".repeat(100) + "('{}')");
      assertThat(db.warningsOf("SELECT n AS u FROM s WHERE u > 0")).isEmpty();
    }
  }

  @Test
  void anAliasKeepsItsExactType() throws SQLException {
    try (Database db = new Database()) {
      db.run(
          "CREATE STREAM s () WITH (TYPE='memory', RETAIN=10)",
          "INSERT INTO s VALUES ('{\"x\":0.1}'), ('{\"x\":1,\"d\":0.7}'),"
              + " ('{\"x\":1,\"d\":0.125}')");
      String sql = "SELECT CAST(x AS DECIMAL(10, 2)) AS d, d * 3 FROM s";
      assertThat(db.rows(sql)).containsExactly("0.10|0.30", "1.00|2.10");
      assertThat(db.warningsOf(sql)).singleElement().asString().contains("\"d\":0.125", "alias");
      assertThat(db.rows("SELECT ARRAY[CAST(x AS DECIMAL(10, 2))] AS a, a[1] * 3 FROM s LIMIT 1"))
          .singleElement()
          .asString()
          .endsWith("|0.30");
      assertThat(db.rows("SELECT 0.5 AS half, x * half FROM s LIMIT 1"))
          .containsExactly("0.5|0.05");
    }
  }

  @Test
  void aFieldThatIsOnlyTestedNeedNotFitItsAlias() throws SQLException {
    try (Database db = new Database()) {
      db.run(
          "CREATE STREAM s () WITH (TYPE='memory', RETAIN=10)",
          "INSERT INTO s VALUES ('{\"n\":1,\"x\":0.1}'),"
              + " ('{\"n\":2,\"x\":9,\"d\":0.125,\"t\":\"yes\"}')");
      String sql =
          "SELECT n FROM (SELECT n, CAST(x AS DECIMAL(10, 2)) AS d, rowtime AS t FROM s WHERE %s)";
      for (String test :
          List.of("d >= 0.1", "d BETWEEN 0.10 AND 0.2", "d IN (0.10, 0.125)", "t IS NOT NULL")) {
        assertThat(db.rows(sql.formatted(test))).as(test).containsExactly("1", "2");
      }
      assertThat(db.rows(sql.formatted("d = 0.1 AND d * 3 = 0.3"))).containsExactly("1");
      assertThat(db.rows("SELECT 0.5 AS d, d * 2 FROM s")).containsExactly("0.5|1.0", "0.5|0.25");
    }
  }

  @Test
  void aTypedTimeFieldIsReadInItsUnit() throws Exception {
    Files.writeString(directory.resolve("a.json"), "{\"ts\":1700000000,\"o\":{\"ts\":1700000000}}");
    try (Database db = new Database(Map.of("filesDir", directory))) {
      for (String keys : List.of("'ts'", "'ts', TIMESTAMP_UNIT='s'", "'o.ts'")) {
        db.run(
            "CREATE STREAM f (ts BIGINT, o STRUCT(ts BIGINT)) WITH (TYPE='file',"
                + " DATASOURCE='a.json', TIMESTAMP="
                + keys
                + ")");
        String field = keys.split("'", -1)[1];
        for (String sql :
            List.of(
                "SELECT YEAR(CAST(%s AS DATETIME)) FROM f",
                "SELECT STREAM 2023 FROM f WHERE %s > TIMESTAMP '2023-01-01 00:00:00'",
                "SELECT YEAR(CAST(MAX(GREATEST(COALESCE(%s, 0), 1)) AS DATETIME)) FROM f",
                "SELECT YEAR(CAST(t AS DATETIME)) FROM (SELECT %s AS t FROM f)")) {
          assertThat(db.rows(sql.formatted(field))).as(sql + keys).containsExactly("2023");
        }
        db.run("DROP STREAM f");
      }
    }
  }

  @Test
  void aTimeFieldKeepsItsZoneInViewsAndPatterns() throws SQLException {
    try (Database db = new Database(directory, Map.of())) {
      db.run(
          "CREATE STREAM s () WITH (TYPE='memory', RETAIN=10, TIMESTAMP='o.ts',"
              + " TIME_ZONE='Europe/Berlin', TIMESTAMP_FORMAT='dd.MM.yyyy HH:mm')",
          "CREATE STREAM n (ts BIGINT) WITH (TYPE='memory', TIMESTAMP='ts', TIMESTAMP_UNIT='s')",
          "CREATE MATERIALIZED VIEW v AS SELECT o, o.ts AS seen FROM s",
          "CREATE MATERIALIZED VIEW w AS SELECT MAX(seen) AS seen FROM v",
          "CREATE MATERIALIZED VIEW x AS SELECT MAX(ts) AS ts FROM n",
          "INSERT INTO s VALUES ('{\"o\":{\"ts\":\"02.03.2024 14:00\"}}')",
          "INSERT INTO n VALUES (1700000000)");
      db.awaitRows("SELECT HOUR(seen) FROM w", "13");
      db.awaitRows("SELECT YEAR(CAST(ts AS DATETIME)) FROM x", "2023");
    }
    try (Database db = new Database(directory, Map.of())) {
      db.awaitRows(
          "SELECT HOUR(o.ts), HOUR(CAST(seen AS DATETIME)), seen FROM v", "13|13|02.03.2024 14:00");
      assertThat(
              db.rows(
                  "SELECT HOUR(TO_TIMESTAMP(o.ts, 'dd.MM.yyyy HH:mm')),"
                      + " HOUR(TO_TIMESTAMP(o.ts, 'dd.MM.yyyy HH:mm', 'UTC')) FROM s"))
          .containsExactly("13|14");
    }
  }

  @Test
  void aComputedIndexWithNoElementKeepsItsRow() throws SQLException {
    try (Database db = new Database()) {
      db.run(
          "CREATE STREAM s () WITH (TYPE='memory', RETAIN=10)",
          "INSERT INTO s VALUES ('{\"a\":[],\"i\":1}'), ('{\"a\":[5,6],\"i\":2}')");
      assertThat(db.rows("SELECT a[CARDINALITY(a)], a[i - 1], ARRAY[7][i - 1] FROM s"))
          .containsExactly("null|null|null", "6|5|7");
    }
  }

  @Test
  void theClockNeedsNoQuotesAndAKeyOfItsNameDoes() throws SQLException {
    try (Database db = new Database()) {
      db.run(
          "CREATE STREAM s () WITH (TYPE='memory', RETAIN=10)",
          "INSERT INTO s VALUES ('{\"current_date\":5}')");
      assertThat(
              db.rows("SELECT \"current_date\", s.current_date, YEAR(CURRENT_DATE) > 2000 FROM s"))
          .containsExactly("5|5|true");
    }
  }

  @Test
  void anErrorWithNoFromShowsNoColumn() throws SQLException {
    try (Database db = new Database()) {
      assertThat(db.warningsOf("SELECT 1 / RAND_INTEGER(1)"))
          .singleElement()
          .asString()
          .contains("division by zero")
          .doesNotContain("ZERO");
    }
  }
}
