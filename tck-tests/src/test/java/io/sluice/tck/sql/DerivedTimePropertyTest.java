package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.sluice.tck.Results;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Readings that come in batches, against the same readings sent one by one to a stream. */
class DerivedTimePropertyTest {
  private static final String SUMS =
      "window_start, SUM(v) AS total FROM TABLE(TUMBLE(TABLE %s, DESCRIPTOR(t), INTERVAL '10'"
          + " SECOND)) GROUP BY window_start, window_end";
  private static final String LAGS =
      "t, v, LAG(v) OVER (PARTITION BY MOD(v, 3) ORDER BY t) AS previous FROM %s";

  @ParameterizedTest
  @ValueSource(strings = {"pass", "drop", "adjust"})
  void eachElementIsAnEventOfItsOwn(String policy, @TempDir Path directory) throws SQLException {
    Random random = new Random(policy.hashCode());
    String keys = "TIMESTAMP='t', CTI_DELAY='2s', LATE_POLICY='" + policy + "'";
    try (Database db = new Database(directory, Map.of())) {
      db.run(
          "CREATE STREAM raw (readings ARRAY(STRUCT(t BIGINT, v BIGINT))) WITH (TYPE='memory',"
              + " RETAIN=1000)",
          "CREATE STREAM elements WITH ("
              + keys
              + ") AS SELECT STREAM r.t, r.v FROM raw, UNNEST(readings) AS r",
          "CREATE STREAM single (t BIGINT, v BIGINT) WITH (TYPE='memory', RETAIN=1000, "
              + keys
              + ")");
      for (String stream : List.of("elements", "single")) {
        db.run(
            "CREATE MATERIALIZED VIEW sums_" + stream + " AS SELECT " + SUMS.formatted(stream),
            "CREATE MATERIALIZED VIEW lags_" + stream + " AS SELECT " + LAGS.formatted(stream));
      }
    }
    for (int run = 0; run < 3; run++) {
      try (Database db = new Database(directory, Map.of())) {
        List<String> readings = new ArrayList<>();
        for (int v = 50 * run; v < 50 * run + 50; v++) {
          readings.add(
              "(%d, %d)"
                  .formatted(
                      1000L * v - random.nextInt(random.nextInt(10) == 0 ? 30_000 : 5000), v));
        }
        db.run("INSERT INTO single VALUES " + String.join(", ", readings));
        for (List<String> batch : Lists.partition(readings, random.nextInt(1, 20))) {
          db.run("INSERT INTO raw VALUES (ARRAY[ROW" + String.join(", ROW", batch) + "])");
        }
        for (String query :
            List.of(
                "SELECT * FROM sums_%s ORDER BY 1",
                "SELECT * FROM lags_%s ORDER BY v",
                "SELECT t, v, rowtime FROM %s",
                "SELECT " + SUMS + " ORDER BY 1")) {
          assertThat(db.rows(query.formatted("elements")))
              .as("run %d: %s", run, query)
              .isNotEmpty()
              .isEqualTo(db.rows(query.formatted("single")));
        }
      }
    }
  }

  @Test
  void replayGivesTheOpenWindowWholeOrNotAtAll() throws Exception {
    try (Database db = new Database()) {
      db.run(
          "CREATE STREAM raw (readings ARRAY(STRUCT(t BIGINT, v BIGINT))) WITH (TYPE='memory',"
              + " RETAIN=10)",
          "CREATE STREAM elements WITH (TIMESTAMP='t') AS SELECT STREAM r.t, r.v FROM raw,"
              + " UNNEST(readings) AS r",
          "INSERT INTO raw VALUES (ARRAY[ROW(1000, 1), ROW(11000, 2)])",
          "INSERT INTO raw VALUES (ARRAY[ROW(12000, 4)])");
      Thread.sleep(5);
      String replay =
          "SELECT /*+ REPLAY('1ms') */ STREAM "
              + SUMS.formatted("elements").replaceFirst("window_start, ", "");
      ResultSet whole = db.query(replay);
      db.run("ALTER STREAM raw SET (RETAIN=1)");
      ResultSet cut = db.query(replay);
      db.run(
          "INSERT INTO raw VALUES (ARRAY[ROW(13000, 8), ROW(21000, 16)])",
          "ADVANCE STREAM raw TO END");
      assertThat(Results.rest(whole)).containsExactly("14", "16");
      assertThat(Results.take(cut, 1)).containsExactly("16");
      assertThat(Results.warnings(cut)).anyMatch(warning -> warning.contains("leaves out"));
    }
  }
}
