package io.sluice.tck.sql;

import static io.sluice.tck.Results.rest;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Results;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Windows under the wall clock, and under an event clock that leaps. */
class ClockTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "s GROUP BY TUMBLINGWINDOW(ms, 50)",
        "s GROUP BY SESSIONWINDOW(ms, 1000, 50)",
        "s GROUP BY TUMBLE(rowtime, INTERVAL '0.05' SECOND)",
        "TABLE(SESSION(TABLE s, DESCRIPTOR(rowtime), INTERVAL '0.05' SECOND)) GROUP BY"
            + " window_start, window_end",
        "TABLE(SNAPSHOT(TABLE s)) GROUP BY window_start, window_end",
        "s GROUP BY SLIDINGWINDOW(ms, 1)"
      })
  void onProcessingTimeTheClockClosesAWindow(String from) throws SQLException {
    try (Database database = new Database()) {
      database.run("CREATE STREAM s (v BIGINT) WITH (TYPE='memory')");
      ResultSet result = database.query("SELECT STREAM MAX(v), MAX(rowtime) FROM " + from);

      for (int v = 1; v <= 2; v++) {
        long before = System.currentTimeMillis();
        database.run("INSERT INTO s VALUES (" + v + ")");

        assertThat(result.next()).isTrue();
        assertThat(result.getLong(1)).isEqualTo(v);
        assertThat(result.getLong(2)).isBetween(before, System.currentTimeMillis());
      }
      assertThat(Results.warnings(result)).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          s GROUP BY TUMBLINGWINDOW(ms, 1); 1 2
          s GROUP BY HOPPINGWINDOW(ms, 3, 1); 1 1 1 2 2 2
          s GROUP BY SLIDINGWINDOW(ms, 1); 1 2
          s GROUP BY SESSIONWINDOW(ms, 2, 1); 1 2
          TABLE(SNAPSHOT(TABLE s)) GROUP BY window_start, window_end; 1 2
          TABLE(CUMULATE(TABLE s, DESCRIPTOR(ts), INTERVAL '0.001' SECOND, INTERVAL '0.002' SECOND)) GROUP BY window_start, window_end; 1 1 2 2
          """)
  void aLeapOverTrillionsOfEmptyWindowsEnds(String from, String sums) throws SQLException {
    try (Database database = new Database()) {
      database.run("CREATE STREAM s (v BIGINT, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts')");
      ResultSet result = database.query("SELECT STREAM SUM(v) FROM " + from);

      database.run(
          "INSERT INTO s VALUES (1, 0), (2, TIMESTAMP '2500-01-01 00:00:00')",
          "ADVANCE STREAM s TO TIMESTAMP '9000-01-01 00:00:00'",
          "ADVANCE STREAM s TO END");

      assertThat(String.join(" ", rest(result))).isEqualTo(sums);
    }
  }
}
