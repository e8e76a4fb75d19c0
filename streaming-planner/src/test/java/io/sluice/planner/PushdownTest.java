package io.sluice.planner;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.time.EventModel;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.catalog.StreamTime;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.statement.Statement;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each scan of a plain SELECT may skip, as EXPLAIN shows it. */
class PushdownTest {
  private static final Planner PLANNER = new Planner(PushdownTest.class.getClassLoader(), 200);
  private static final List<Field> COLUMNS =
      List.of(
          new Field("ts", DataType.DATETIME),
          new Field("k", DataType.STRING),
          new Field("v", DataType.BIGINT),
          new Field("n", DataType.INTEGER),
          new Field("x", DataType.FLOAT),
          new Field("d", DataType.decimal(6, 2)),
          new Field("p", DataType.BOOLEAN));

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
                  s WHERE v > 5 AND v <= 9;                       v from 6 up to 9
                  s WHERE 5 > n;                                  n up to 4
                  s WHERE v BETWEEN 1.5 AND 3.5;                  v from 2 up to 3
                  s WHERE v > 1.5e0;                              v from 2
                  s WHERE CAST(n AS FLOAT) BETWEEN 2 AND 3;       n from 2 up to 3
          s WHERE n - 3 < 0;                              n up to 2
          s WHERE v + 1 > 2 * 3;                          v from 6
                  s WHERE d > 1.5 AND x <= 2;                     d from 1.51 and x up to 2.0
                  s WHERE k IN ('b', 'a') AND k > 'a0';           k in ('b')
                  s WHERE v = 1 OR v BETWEEN 4 AND 6;             v from 1 up to 6
                  s WHERE (k = 'a' AND v = 1) OR (k = 'b' AND x > 0); k in ('a', 'b')
                  s WHERE k LIKE 'ab%c';                          k from 'ab' up to 'ac'
                  s WHERE p AND x IS NOT NULL;                    p in (true) and x not null
                  s WHERE NOT p AND NOT v < 3;                    p in (false) and v from 3
                  s WHERE 1 / v > 0 AND n = 1;                    n in (1)
                  s WHERE k = 'a' OR v = 1;                       all
                  s WHERE k NOT LIKE 'a%' AND v <> 1;             all
                  s WHERE ts > '2024-01-01T02:00:00+02:00';       ts from 2024-01-01 00:00:00.001
                  s WHERE rowtime < TIMESTAMP '2024-01-02 00:00:00' - INTERVAL '1' DAY; rowtime up to 2023-12-31 23:59:59.999
                  s WHERE FLOOR(ts TO HOUR) > '2024-01-01 10:00'; ts from 2024-01-01 11:00:00
                  s WHERE CAST(ts AS DATE) = DATE '2024-01-01';   ts from 2024-01-01 00:00:00 up to 2024-01-01 23:59:59.999
                  s WHERE YEAR(ts) >= 2024;                       ts from 2024-01-01 00:00:00
                  s WHERE ts + INTERVAL '1' MONTH > '2024-01-01'; all
                  s WHERE HOUR(ts) > 3;                           all
                  loose WHERE k = 'a' AND v > 1 AND x < 2.5;      k in ('a') and v from 1 and x up to 2.5
                  loose WHERE k = 'a' OR k = 1;                   k not null
                  loose WHERE CAST(v AS INT) = 3;                 v from 3 up to 4
                  loose WHERE ts > TIMESTAMP '2024-01-01 00:00:00'; rowtime from 2024-01-01 00:00:00.001
                  loose WHERE DATE_TRUNC('day', ts) >= '2023-12-31 01:00'; rowtime from 2024-01-01 00:00:00
                  loose WHERE ts BETWEEN 5 AND 9;                 ts from 5 up to 9
              loose WHERE ts >= '2024';                       ts from '2024'
                  derived WHERE w = 3;                            v in (2)
                  (SELECT k, SUM(v) t FROM s GROUP BY k) WHERE k = 'a' AND t > 1; k in ('a')
                  (SELECT k, SUM(v) t FROM s GROUP BY ROLLUP(k)) WHERE k = 'a'; all
                  (SELECT v FROM s UNION ALL SELECT n FROM s) WHERE v = 1; v in (1) | n in (1)
                  (SELECT * FROM s ORDER BY v LIMIT 3) WHERE v = 1; all
                  (SELECT k, v, RANK() OVER (PARTITION BY k ORDER BY v) r FROM s) WHERE k = 'a' AND v = 1 AND r = 1; k in ('a')
                  s a JOIN s b ON a.v = b.n WHERE a.v > 1;        v from 2 | n from 2
                  s a LEFT JOIN s b ON a.k = b.k AND a.v = 1 AND b.n = 2 WHERE a.k = 'a'; k in ('a') | n in (2) and k in ('a')
                  s a LEFT JOIN s b ON a.k = b.k WHERE b.v IS NULL; all | all
                  s a LEFT JOIN s b ON a.v = b.v AND a.n = b.v WHERE a.v = 1; v in (1) | v in (1)
                  s a ASOF JOIN s b MATCH_CONDITION a.ts >= b.ts ON a.k = b.k WHERE a.k = 'a' AND b.v = 1; k in ('a') | k in ('a')
                  TABLE(TUMBLE(TABLE s, DESCRIPTOR(ts), INTERVAL '1' HOUR)) WHERE window_start >= '2024-01-01' AND window_end <= '2024-01-02'; rowtime from 2024-01-01 00:00:00 up to 2024-01-01 23:59:59.999
                  TABLE(SESSION(TABLE s, DESCRIPTOR(ts), INTERVAL '1' HOUR)) WHERE v = 1; all
          """)
  void reachesTheScans(String from, String expected) {
    Plan plan =
        PLANNER.planFinite(
            ((Statement.Query) PLANNER.parse("SELECT COUNT(*) FROM " + from)).query(),
            List.of(),
            PushdownTest::stream,
            unused -> 0);
    assertThat(
            plan.explain().stream()
                .filter(line -> line.strip().startsWith("Scan"))
                .map(
                    line ->
                        line.contains("reading only")
                            ? line.replaceFirst(".*reading only ", "")
                            : "all")
                .collect(Collectors.joining(" | ")))
        .isEqualTo(expected);
  }

  private static StreamSchema stream(List<String> name) {
    if (name.get(0).equals("derived")) {
      return StreamSchema.derived(
          "derived",
          List.of(new Field("w", DataType.BIGINT)),
          "SELECT STREAM DISTINCT v + 1 AS w FROM s");
    }
    return StreamSchema.stream(
        "public",
        name.get(0),
        name.contains("s") ? COLUMNS : List.of(),
        List.of(),
        new StreamTime(
            "ts", null, EventModel.POINT, ZoneOffset.UTC, true, StreamTime.PROCESSING.times()));
  }
}
