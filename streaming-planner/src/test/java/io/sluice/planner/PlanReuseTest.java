package io.sluice.planner;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.catalog.StreamTime;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.statement.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which texts share a plan. */
class PlanReuseTest {
  private static final Planner PLANNER = new Planner(PlanReuseTest.class.getClassLoader(), 200);
  private static final List<Field> COLUMNS =
      List.of(
          new Field("ts", DataType.DATETIME),
          new Field("k", DataType.STRING),
          new Field("v", DataType.FLOAT));

  private long size = 5000;
  private final PlanCache plans =
      new PlanCache(
          PLANNER,
          name -> StreamSchema.stream("public", "s", COLUMNS, List.of(), StreamTime.PROCESSING),
          stream -> size);

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          WHERE k = %s AND ts > NOW() - INTERVAL '5' MINUTE; 'a'; 'b'; true
          WHERE ts BETWEEN %1$s AND %1$s; '2024-01-01T00:00:00Z'; '2025-01-01T00:00:00Z'; true
          WHERE ts > TIMESTAMP %s; '2024-01-01 00:00:00'; '2025-01-01 00:00:00.5'; true
          WHERE ts > CAST(%s AS TIMESTAMP); '2024-01-01'; '2025-01-01'; true
          WHERE ts > CAST(%s AS DATETIME); '2024-01-01'; '2025-01-01'; true
          WHERE ts > TIMESTAMP_MILLIS(%s); 1700000000000; 1800000000000; true
          WHERE CAST(ts AS DATE) = DATE %s; '2024-01-01'; '2025-01-01'; true
          /* it's */ WHERE v IN (1, %s); -2; 3; true
          WHERE k LIKE %s; 'a%'; 'b%'; true
          WHERE EXISTS (SELECT 1 FROM s WHERE v > %s); 1.5; 2.5; true
          GROUP BY k HAVING SUM(v) > %s; 1e0; 2e0; true
          WHERE v > %s; 1; 1.5; false
          LIMIT %s; 1; 2; false
          LIMIT %s; 1; 1; true
          """)
  void sharesAPlanAcrossLiterals(String form, String first, String second, boolean shared) {
    plan("SELECT k FROM s " + form.formatted(first), List.of());
    assertThat(plans.find("SELECT k FROM s " + form.formatted(second), List.of()).isPresent())
        .isEqualTo(shared);
  }

  @Test
  void sharesAPlanAcrossParameters() {
    String sql = "SELECT v * ? FROM s WHERE k = ?";
    plan(sql, List.of(new Constant(DataType.FLOAT, 1.0), new Constant(DataType.STRING, "a")));
    assertThat(
            plans
                .find(
                    sql,
                    List.of(new Constant(DataType.FLOAT, 2.0), new Constant(DataType.STRING, "b")))
                .orElseThrow()
                .runValues())
        .contains(2.0, "b");
  }

  @Test
  void ordersJoinsAnewOnceTheirInputsHaveGrown() {
    String sql = "SELECT a.k FROM s a JOIN s b ON a.k = b.k";
    plan(sql, List.of());
    size += 100;
    assertThat(plans.find(sql, List.of())).isPresent();
    size *= 10;
    assertThat(plans.find(sql, List.of())).isEmpty();
  }

  private void plan(String sql, List<Constant> parameters) {
    plans.plan(sql, (Statement.Query) PLANNER.parse(sql), parameters);
  }
}
