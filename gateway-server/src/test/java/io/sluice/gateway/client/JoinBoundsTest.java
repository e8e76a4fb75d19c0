package io.sluice.gateway.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.ResultSet;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * However a bound on two times is spelled, the join keeps no more than it says and loses no pair.
 */
class JoinBoundsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          TIMESTAMPDIFF(SECOND, l.ts, r.ts) BETWEEN 1 AND 2           | 1s, 2999ms
          TIMESTAMPDIFF(SECOND, r.ts, l.ts) BETWEEN 0 AND 2           | -2999ms, 999ms
          TIMESTAMPDIFF(SECOND, l.ts, r.ts) = -1                      | -1999ms, -1s
          2 > ABS(TIMESTAMPDIFF(SECOND, l.ts, r.ts))                  | -1999ms, 1999ms
          r.ts > l.ts AND TIMESTAMPDIFF(MINUTE, l.ts, r.ts) < 1       | 1ms, 59999ms
          ABS(TIMESTAMPDIFF(MILLISECOND, l.ts, r.ts)) <= 1500         | -1500ms, 1500ms
          (r.ts - l.ts) SECOND BETWEEN INTERVAL '1' SECOND AND INTERVAL '2' SECOND | 1s, 2s
          ABS(UNIX_MILLIS(l.ts) - UNIX_MILLIS(r.ts)) < 750.5          | -750ms, 750ms
          UNIX_MILLIS(l.ts) - UNIX_MILLIS(r.ts) BETWEEN 0 AND 500     | -500ms, 0ms
          ABS(UNIX_SECONDS(l.ts) - UNIX_SECONDS(r.ts)) <= 1           | -3s, 3s
          r.ts BETWEEN l.ts AND TIMESTAMPADD(SECOND, 2, l.ts)         | 0ms, 2s
          ABS(l.ms - r.ms) <= 500                                     | -500ms, 500ms
          ABS(l.ms - (r.ms + 250)) / 500 < 2                          | -1249ms, 749ms
          -(l.ms - r.ms) * 2 BETWEEN 499 AND 1001                     | 250ms, 500ms
          ABS(TIMESTAMPDIFF(SECOND, l.ts, r.ts)) > 2                  |
          TIMESTAMPDIFF(MONTH, l.ts, r.ts) = 0                        |
          """)
  void theJoinIsBoundedAndGivesWhatAnUnboundedOneDoes(String condition, String range)
      throws Exception {
    try (Database database = new Database(Database.Mode.EMBEDDED)) {
      boolean inMillis = condition.contains(".ms");
      String time = inMillis ? "ms" : "ts";
      database.run(
          "CREATE STREAM e (id BIGINT, %s %s) WITH (TYPE='memory', TIMESTAMP='%1$s')"
              .formatted(time, inMillis ? "BIGINT" : "DATETIME"));
      String select = "SELECT STREAM l.id * 100 + r.id FROM e l JOIN e r ON ";
      ResultSet plan = database.query("EXPLAIN " + select + condition);
      StringBuilder text = new StringBuilder();
      while (plan.next()) {
        text.append(plan.getString(1));
      }
      if (range == null) {
        assertThat(text).doesNotContain("IntervalJoin");
      } else {
        assertThat(text).contains("right - left in [" + range + "]");
      }
      ResultSet bounded = database.query(select + condition);
      ResultSet unbounded = database.query(select + "(" + condition + ") OR l.id < 0");
      database.run(
          LongStream.range(0, 60)
              .mapToObj(id -> "(%d, %d)".formatted(id, 250 * (id / 2 - 15) + id % 2 * 249))
              .collect(Collectors.joining(", ", "INSERT INTO e VALUES ", "")));
      database.run("ADVANCE STREAM e TO END");
      assertThat(Database.longs(bounded))
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(Database.longs(unbounded));
    }
  }
}
