package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.jdbc.Appender;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Gap filling and the time-series aggregates on more readings and windows than fit a query's
 * memory.
 */
class LargeSeriesSuite {
  private static final int READINGS = 12_000;
  private static final String SERIES =
      "SELECT COUNT(*), SUM(a), SUM(c), SUM(m) FROM (SELECT MAX(v) AS m, TIME_WEIGHTED_AVG(v) AS a,"
          + " COUNTER_INCREASE(v) AS c FROM TABLE(%s) GROUP BY window_start, window_end, k"
          + " FILL(LINEAR))";

  @Test
  void aPlainSelectGivesTheSameRowsWhenItSpills(@TempDir Path directory) throws SQLException {
    List<String> queries =
        Stream.of(
                "TUMBLE(TABLE s, DESCRIPTOR(ts), INTERVAL '1' DAY)",
                "TUMBLE(TABLE s, DESCRIPTOR(ts), INTERVAL '0.005' SECOND)",
                "HOP(TABLE s, DESCRIPTOR(ts), INTERVAL '4' SECOND, INTERVAL '10' SECOND)")
            .map(SERIES::formatted)
            .toList();
    Map<String, List<String>> expected = new HashMap<>();
    try (Database database = new Database(directory, Map.of())) {
      database.run(
          "CREATE STREAM s (k BIGINT, v BIGINT, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts',"
              + " RETAIN='1d')");
      Random random = new Random(1);
      try (Appender appender = database.appender("s")) {
        for (int reading = 0; reading < READINGS; reading++) {
          appender
              .append(reading % 2L)
              .append(random.nextLong(99))
              .append(random.nextLong(2 * READINGS))
              .endRow();
        }
      }
      for (String query : queries) {
        expected.put(query, database.rows(query));
      }
    }

    try (Database database = new Database(directory, Map.of("maxQueryState", "1MiB"))) {
      for (String query : queries) {
        assertThat(database.rows(query)).as(query).isEqualTo(expected.get(query));
      }
    }
  }
}
