package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/**
 * What statistics and other threads make of a history in segments is what one reader of all rows
 * would.
 */
@ResourceLock(Fuzzing.PROCESSOR)
class LargeScanPropertyTest {
  private static final int ROWS = 140_000;

  /** Above a LIMIT there is no scan to ask for statistics, or to share among threads. */
  private static final String ALL_ROWS =
      "FROM (SELECT " + RandomHolders.COLUMNS + ", rowtime AS arrived FROM s LIMIT 1000000)";

  @Test
  void shortcutsAgreeWithReadingEverything(@TempDir Path directory) throws SQLException {
    try (Database database = new Database(directory, Map.of())) {
      new RandomHolders(Fuzzing.random(0), ROWS).load(database);
    }
    try (Database database = new Database(directory, Map.of())) {
      for (int seed = 0; seed < Fuzzing.rounds(3); seed++) {
        RandomHolders random = new RandomHolders(Fuzzing.random(seed), ROWS);
        for (String sql :
            List.of(
                "SELECT id FROM s%s ORDER BY %s LIMIT %s"
                    .formatted(random.where(), random.order(), random.oneOf("1", "20", "9000")),
                "SELECT id FROM s ORDER BY rowtime%s LIMIT 5 OFFSET 2"
                    .formatted(random.oneOf("", " DESC")),
                "SELECT id FROM s%s QUALIFY ROW_NUMBER() OVER (PARTITION BY %s ORDER BY ts%s) <= %d"
                    .formatted(
                        random.where(),
                        random.oneOf("t", "a", "k"),
                        random.oneOf("", " DESC", " DESC, x"),
                        1 + seed % 2),
                "SELECT COUNT(*), COUNT(%s), MIN(%s), MAX(%s) FROM s"
                    .formatted(random.column(), random.column(), random.column()),
                "SELECT %s, COUNT(t), AVG(x), SUM(k), MAX(%s) FROM s%s GROUP BY 1"
                    .formatted(
                        random.oneOf("t", "b", "a", "FLOOR(rowtime TO HOUR)"),
                        random.column(),
                        random.where()),
                "SELECT * FROM (%s) WHERE n = 1 AND MOD(id, 100) < 50 LIMIT 500"
                    .formatted(random.numbered().replace("OVER ()", "OVER (ORDER BY x)")))) {
          String plain = sql.replace("rowtime", "arrived").replace("FROM s", ALL_ROWS);
          UnaryOperator<String> on =
              seed % 3 == 0 ? RandomHolders::schemaless : UnaryOperator.identity();
          assertThat(database.rows(on.apply(sql)))
              .as(on.apply(sql))
              .isEqualTo(database.rows(on.apply(plain)));
        }
      }
      assertThat(
              database.rows(
                  "SELECT s.id FROM s JOIN (VALUES (0, 'a')) v(r, name) ON MOD(id, 1000) = r"))
          .isEqualTo(IntStream.range(0, ROWS / 1000).mapToObj(row -> "" + row * 1000).toList());
    }
  }
}
