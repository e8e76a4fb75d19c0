package io.sluice.tck.sql;

import static io.sluice.tck.Patience.await;
import static io.sluice.tck.Results.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Results;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/**
 * A plain SELECT that outgrows its memory gives the rows that it would have given, in their order.
 */
@ResourceLock(Fuzzing.PROCESSOR)
class SpillTest {
  private static final int ROWS = 6000;
  private static final String SORT = "SELECT * FROM s ORDER BY x";

  private static final List<String> WINDOWS =
      List.of(
          "SELECT window_start, t, SUM(x), LAST_VALUE(id) FROM TABLE(HOP(TABLE s, DESCRIPTOR(ts),"
              + " INTERVAL '2' SECOND, INTERVAL '4' SECOND)) GROUP BY window_start, window_end, t",
          "SELECT window_end, k, COUNT(*) FROM TABLE(CUMULATE(TABLE s, DESCRIPTOR(ts), INTERVAL '2'"
              + " SECOND, INTERVAL '4' SECOND)) GROUP BY window_start, window_end, k",
          "SELECT window_start, window_end, t, MAX(x) FROM TABLE(SESSION(TABLE s PARTITION BY t,"
              + " DESCRIPTOR(ts), INTERVAL '9' SECOND)) GROUP BY window_start, window_end, t",
          "SELECT window_start, id FROM TABLE(TUMBLE(TABLE s, DESCRIPTOR(id), INTERVAL '0.05'"
              + " SECOND))");

  private static List<String> sorted(List<String> rows) {
    return rows.stream().sorted().toList();
  }

  private static Database loaded(Database database) throws SQLException {
    new RandomHolders(Fuzzing.random(0), ROWS).load(database);
    return database;
  }

  @Test
  void spilledQueriesAgreeWithThoseInMemory() throws SQLException {
    try (Database roomy = loaded(new Database());
        Database tight = loaded(new Database(Map.of("maxQueryState", "48KiB")))) {
      for (int seed = 0; seed < Fuzzing.rounds(8); seed++) {
        RandomHolders queries = new RandomHolders(Fuzzing.random(seed), ROWS);
        for (String typed :
            List.of(
                queries.sort(),
                queries.grouping(),
                queries.setOperation(),
                queries.join(),
                queries.over())) {
          String sql = seed % 3 == 0 ? RandomHolders.schemaless(typed) : typed;
          assertThat(tight.rows(sql)).as(sql).isEqualTo(roomy.rows(sql));
        }
        String numbered = "SELECT * FROM (" + queries.numbered() + ") WHERE ";
        int most = 1 + seed % 3;
        // No bound can be read from the second form.
        assertThat((seed % 2 == 0 ? tight : roomy).rows(numbered + "n <= " + most))
            .as(numbered + most)
            .isEqualTo(roomy.rows(numbered + "n * n <= " + most * most));
      }
      for (String sql : WINDOWS) {
        assertThat(sorted(tight.rows(sql))).as(sql).isEqualTo(sorted(roomy.rows(sql)));
      }
    }
  }

  @Test
  void aggregatesThatSpillAgreeWithThoseOfOneWindow() throws SQLException {
    try (Database database = loaded(new Database())) {
      for (String call :
          List.of(
              "MEDIAN(a)",
              "MODE(k)",
              "ARG_MIN(k, a)",
              "ARG_MAX(x, b)",
              "PERCENTILE_DISC(0.9) WITHIN GROUP (ORDER BY x DESC)",
              "COUNT(DISTINCT a)",
              "AVG(DISTINCT k)")) {
        assertThat(database.rows("SELECT t, %s FROM loose GROUP BY t ORDER BY t".formatted(call)))
            .as(call)
            .isEqualTo(
                database.rows(
                    "SELECT DISTINCT t, %s OVER (PARTITION BY t) FROM loose ORDER BY t"
                        .formatted(call)));
      }
    }
  }

  @Test
  void spillingHasALimitAndTheLatestRowOfEachKeyNeedsNone() throws SQLException {
    try (Database database =
        loaded(new Database(Map.of("maxQueryState", "256KiB", "maxSpillSize", "1KiB")))) {
      for (String sql :
          List.of(
              SORT,
              "SELECT id, COUNT(*) FROM s GROUP BY id",
              "SELECT COUNT(*) FROM s a JOIN s b USING (id)",
              "SELECT SUM(x) OVER () FROM s")) {
        assertFails("54000", () -> database.rows(sql)).hasMessageContaining("--max-spill-size");
      }
      assertThat(
              database.rows(
                  "SELECT * FROM s QUALIFY ROW_NUMBER() OVER (PARTITION BY b ORDER BY ts DESC) ="
                      + " 1"))
          .hasSize(3);
    }
  }

  @Test
  void severalQueriesShareTheMemoryOfAll() throws SQLException {
    Map<String, String> settings = Map.of("maxQueryMemory", "3MiB", "maxUnreadResults", "64KiB");
    try (Database database = loaded(new Database(settings))) {
      List<String> expected = database.rows(SORT);
      List<ResultSet> waiting = new ArrayList<>();
      for (int query = 0; query < 8; query++) {
        waiting.add(database.query(SORT));
        assertThat(waiting.get(query).next()).isTrue();
      }
      for (ResultSet result : waiting) {
        assertThat(Results.rest(result)).isEqualTo(expected.subList(1, ROWS));
      }
      // So do the many operators of one query.
      assertThat(
              database.rows(
                  "SELECT COUNT(*) FROM (SELECT COUNT(*) FROM s WHERE id < 1000 GROUP BY id,"
                      + " CUBE(ts, k, t, x, a, b))"))
          .containsExactly("64000");
    }
  }

  @Test
  void theDiskIsFreeAgainAfterACancelAndAfterACrash(@TempDir Path directory) throws Exception {
    Path leftover = Files.createDirectories(directory.resolve("spill")).resolve("1.spill");
    Files.writeString(leftover, "rows");
    // Room for one sort, which stays on disk while its reader is behind.
    Map<String, String> settings =
        Map.of("maxQueryState", "256KiB", "maxSpillSize", "600KiB", "maxUnreadResults", "64KiB");
    try (Database database = loaded(new Database(directory, settings))) {
      assertThat(leftover).doesNotExist();
      try (ResultSet unread = database.query(SORT)) {
        assertThat(unread.next()).isTrue();
        assertFails("54000", () -> database.rows(SORT)).hasMessageContaining("--max-spill-size");
      }
      await().ignoreExceptions().until(() -> database.rows(SORT).size() == ROWS);
      assertThat(directory.resolve("spill")).isEmptyDirectory();
    }
  }
}
