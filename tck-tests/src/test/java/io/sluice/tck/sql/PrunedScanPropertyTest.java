package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** A scan that skips segments, pages and rows gives what a scan of everything gives. */
@ResourceLock(Fuzzing.PROCESSOR)
class PrunedScanPropertyTest {
  private static final int EVENTS = 20_000;

  @Test
  void anEventThatWasMovedOnIsFoundByItsOwnTime(@TempDir Path directory) throws SQLException {
    try (Database database = new Database(directory, Map.of())) {
      database.run(
          "CREATE STREAM s () WITH (TYPE='memory', TIMESTAMP='ts', LATE_POLICY='adjust',"
              + " RETAIN=100)",
          "INSERT INTO s VALUES ('{\"ts\": 9000000}')",
          "INSERT INTO s VALUES ('{\"ts\": 5}')",
          "ALTER STREAM s SET (LATE_POLICY='pass')");
    }
    try (Database database = new Database(directory, Map.of())) {
      assertThat(database.rows("SELECT ts FROM s WHERE ts BETWEEN 1 AND 9")).containsExactly("5");
      database.run(
          "ALTER STREAM s SET (TIMESTAMP_FORMAT='yyyy-dd-MM')",
          "INSERT INTO s VALUES ('{\"ts\": \"2024-12-01\"}')");
      assertThat(database.rows("SELECT ts FROM s WHERE ts = DATE '2024-01-12'"))
          .containsExactly("2024-12-01");
    }
  }

  @Test
  void prunedScansAgreeWithFullOnes(@TempDir Path directory) throws SQLException {
    try (Database database = new Database(directory, Map.of())) {
      RandomFilters.load(database, Fuzzing.random(0), EVENTS);
    }
    try (Database database = new Database(directory, Map.of())) {
      int rounds = Fuzzing.rounds(50);
      int pruned = 0;
      for (int seed = 0; seed < rounds; seed++) {
        Random random = Fuzzing.random(seed);
        String stream = seed % 2 == 0 ? "typed" : "loose";
        String query =
            "SELECT COUNT(*), SUM(id) FROM ("
                + new RandomFilters(random, random, EVENTS).query()
                + ")";
        // No filter passes a LIMIT.
        String full =
            query
                .replace(
                    "$s", "(SELECT id, ts, k, v, n, x, d, p, day, rowtime FROM $s LIMIT 1000000)")
                .replace("$s", stream);
        String sql = query.replace("$s", stream);
        assertThat(database.rows(sql)).as(sql).isEqualTo(database.rows(full));
        if (seed < 10) {
          assertThat(database.rows("EXPLAIN " + full))
              .noneMatch(line -> line.contains("reading only"));
          pruned += database.rows("EXPLAIN " + sql).toString().contains("reading only") ? 1 : 0;
        }
      }
      assertThat(pruned).isPositive();
    }
  }
}
