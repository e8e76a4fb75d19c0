package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Values of every type stay as they were written, through rollbacks, flushes and recovery. */
class TableValuesTest {
  /** For each type, an expression of {@code n} whose values differ. */
  private static final Map<String, String> KEYS =
      ImmutableMap.of(
          "SMALLINT", "n - 900",
          "FLOAT",
              "CASE n WHEN 1 THEN CAST('NaN' AS FLOAT) WHEN 0 THEN -(n * 0e0) ELSE n / 7e0 END",
          "DECIMAL(38, 9)", "(n - 900) * 1000000000000000000.25",
          "DECIMAL(9, 3)", "n * 0.5",
          "STRING",
              "CONCAT(CASE WHEN MOD(n, 2) = 0 THEN '\uD83D\uDE00' ELSE '\uFFFD' END, CAST(n AS"
                  + " STRING))",
          "BYTEA", "CAST(CAST(n AS STRING) AS BYTEA)",
          "DATETIME", "(n - 900) * 86400001",
          "DATE", "TIMESTAMPADD(DAY, CAST(n - 900 AS INT), DATE '1970-01-01')");

  private static final Map<String, ?> SETTINGS =
      Map.of("maxQueryState", "1MiB", "checkpointInterval", "1h");

  @TempDir Path folder;

  private void assertSameAfterCrash(Database database, List<String> queries)
      throws IOException, SQLException {
    try (Database again =
        new Database(
            StoreFile.crashImage(folder.resolve("data"), folder.resolve("image")), SETTINGS)) {
      for (String query : queries) {
        assertThat(again.rows(query).stream().sorted().toList())
            .isEqualTo(database.rows(query).stream().sorted().toList());
      }
    }
  }

  @Test
  void theSignOfAZeroIsKept() throws IOException, SQLException {
    try (Database database = new Database(folder.resolve("data"), SETTINGS)) {
      database.run(
          "CREATE TABLE keyed (k INT PRIMARY KEY, f FLOAT, a ARRAY(FLOAT))",
          "INSERT INTO keyed VALUES (1, 0e0, NULL), (2, 0e0, ARRAY[0e0])",
          "UPDATE keyed SET f = -f WHERE k = 1",
          "UPDATE keyed SET a = ARRAY[-f] WHERE k = 2",
          "CREATE TABLE bag AS SELECT f FROM keyed",
          "INSERT INTO bag VALUES (0e0)",
          "BEGIN",
          "INSERT INTO bag SELECT f FROM keyed WHERE k = 1",
          "INSERT INTO bag VALUES (0e0)",
          "ROLLBACK");
      assertThat(database.rows("SELECT * FROM keyed ORDER BY k"))
          .containsExactly("1|-0.0|null", "2|0.0|[-0.0]");
      assertThat(database.rows("SELECT * FROM bag"))
          .containsExactlyInAnyOrder("-0.0", "0.0", "0.0");
      database.run(
          "INSERT INTO bag VALUES (0e0)", "DELETE FROM bag WHERE CAST(f AS STRING) LIKE '-%'");
      assertThat(database.rows("SELECT * FROM bag")).containsExactly("0.0", "0.0", "0.0");
      assertSameAfterCrash(database, List.of("SELECT * FROM keyed", "SELECT * FROM bag"));
    }
  }

  @Test
  void eachTypeIsFoundAgainInSegments() throws IOException, SQLException {
    try (Database database = new Database(folder.resolve("data"), SETTINGS)) {
      database.run(
          "CREATE TABLE numbers AS WITH RECURSIVE r(n) AS (VALUES (0) UNION ALL SELECT n + 1 FROM r"
              + " WHERE n < 39) SELECT CAST(a.n * 40 + b.n AS BIGINT) AS n FROM r a, r b");
      List<String> queries = new ArrayList<>();
      for (Map.Entry<String, String> type : KEYS.entrySet()) {
        // Equal values of these can differ, which matters where all columns tell a row.
        boolean hasTwins = type.getKey().matches("FLOAT|DECIMAL.*");
        for (String key : hasTwins ? List.of("PRIMARY KEY", "") : List.of("PRIMARY KEY")) {
          String table = "t" + queries.size();
          queries.add("SELECT * FROM " + table);
          String insert =
              "INSERT INTO %s (k, n) SELECT %s, n FROM numbers".formatted(table, type.getValue());
          database.run(
              "CREATE TABLE %1$s (k %2$s %3$s, a ARRAY(%2$s), s STRUCT(x %2$s, b BOOLEAN), n BIGINT)"
                  .formatted(table, type.getKey(), key),
              insert,
              "UPDATE %s SET a = ARRAY[k, NULL], s = ROW(k, n > 5)".formatted(table),
              "DELETE FROM %s WHERE MOD(n, 3) = 0".formatted(table));
          if (!key.isEmpty()) {
            database.assertRefused("23505", insert + " WHERE n IN (0, 1)");
          }
          database.run(insert + " WHERE MOD(n, 3) = 0");
          assertThat(database.rows("SELECT COUNT(*), COUNT(DISTINCT k), COUNT(a) FROM " + table))
              .containsExactly("1600|1600|1066");
        }
      }
      assertThat(StoreFile.segments(folder)).isNotEmpty();
      assertSameAfterCrash(database, queries);
    }
  }
}
