package io.sluice.core.aggregate;

import static io.sluice.core.harness.Step.Event.point;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.harness.Harness;
import io.sluice.core.harness.Recorder;
import io.sluice.core.harness.SquareSum;
import io.sluice.core.harness.Step.Event;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.window.Window;
import io.sluice.core.window.WindowAggregateSpec;
import io.sluice.core.window.WindowSpec;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The values at which aggregates go wrong, through a window of the last three events. */
class AggregateValuesTest {
  private static Recorder lastThree(AggregateCall call, DataType type, Object... values) {
    List<Field> fields = List.of(new Field("v", type));
    WindowSpec spec =
        new WindowAggregateSpec(new Window.Count(3, 1), fields, List.of(), List.of(call));
    List<Event> events =
        IntStream.range(0, values.length).mapToObj(i -> point(i, values[i])).toList();
    return new Harness(spec, fields, spec.outputFields()).runToEnd(events);
  }

  private static List<Object> results(Recorder recorder) {
    return recorder.rows().stream().map(row -> row.get(0)).toList();
  }

  private static List<Object> results(AggregateKind kind, DataType type, Object... values) {
    return results(lastThree(AggregateCall.of(kind, 0), type, values));
  }

  @Test
  void onlyAFinalSumOverflows() {
    long most = Long.MAX_VALUE;
    Recorder sums =
        lastThree(
            AggregateCall.of(AggregateKind.SUM, 0),
            DataType.BIGINT,
            most,
            most,
            Long.MIN_VALUE,
            1L,
            -5L,
            2L);
    assertThat(results(sums)).containsExactly(most - 1, 0L, -2L);
    assertThat(sums.errors())
        .singleElement()
        .asString()
        .contains("-9223372036854775812 overflows BIGINT");
    assertThat(results(AggregateKind.AVG, DataType.BIGINT, most, most, most))
        .containsExactly((double) most);
  }

  @Test
  void aDecimalSumBeyond38DigitsIsARowError() {
    BigDecimal nines = new BigDecimal("9".repeat(38));
    Recorder sums =
        lastThree(
            AggregateCall.of(AggregateKind.SUM, 0),
            DataType.decimal(38, 0),
            nines,
            nines,
            null,
            null);
    assertThat(results(sums)).containsExactly(nines);
    assertThat(sums.errors()).singleElement().asString().contains("overflows DECIMAL(38, 0)");
  }

  @Test
  void nanAndHugeValuesLeaveNoTrace() {
    double most = Double.MAX_VALUE;
    Object[] values = {Double.NaN, most, most, -most, 1e-200, 0.25, 0.5, 0.75};
    assertThat(results(AggregateKind.SUM, DataType.FLOAT, values))
        .containsExactly(Double.NaN, most, 1e-200, -most, 0.75, 1.5);
    assertThat(results(AggregateKind.MAX, DataType.FLOAT, values))
        .containsExactly(Double.NaN, most, most, 0.25, 0.5, 0.75);
    assertThat(results(AggregateKind.STDDEV_SAMP, DataType.FLOAT, values))
        .startsWith(Double.NaN)
        .endsWith(0.25);
    assertThat(results(AggregateKind.AVG, DataType.FLOAT, most, most, most)).containsExactly(most);
  }

  @Test
  void aLargeMeanCostsTheVarianceNoDigits() {
    long mean = 1L << 62;
    assertThat(results(AggregateKind.VAR_SAMP, DataType.BIGINT, mean - 1, mean, mean + 1))
        .containsExactly(1.0);
    assertThat(results(AggregateKind.VAR_SAMP, DataType.FLOAT, 1e15 - 1, 1e15, 1e15 + 1))
        .containsExactly(1.0);
    assertThat(results(AggregateKind.VAR_POP, DataType.FLOAT, 0.1, 0.1, 0.1)).containsExactly(0.0);
  }

  @Test
  void aSchemalessSumIsWholeWhileItsValuesAre() {
    assertThat(results(AggregateKind.SUM, DataType.ANY, 1.0, 2L, 3L, 4L)).containsExactly(6.0, 9L);
    assertThat(
            results(
                lastThree(
                    new AggregateCall(AggregateKind.COUNT, List.of(0), true),
                    DataType.ANY,
                    1.0,
                    1L,
                    "1")))
        .containsExactly(2L);
  }

  @Test
  void anExtremeOfMixedKindsKeepsToTheNumbers() {
    Recorder greatest =
        lastThree(
            AggregateCall.of(AggregateKind.MAX, 0), DataType.ANY, 2L, 2.5, "hot", null, "cold");
    assertThat(results(greatest)).containsExactly(2.5, 2.5, "hot");
    assertThat(greatest.errors())
        .hasSize(2)
        .allMatch(error -> error.startsWith("MAX(v)") && error.endsWith("hot"));
  }

  @Test
  void aUsersAggregateThatThrowsLosesOnlyThatValue() {
    Recorder sums =
        lastThree(
            new AggregateCall(AggregateKind.USER, List.of(0), false, new SquareSum()),
            DataType.BIGINT,
            2L,
            Long.MAX_VALUE,
            3L);
    assertThat(results(sums)).containsExactly(13L);
    assertThat(sums.errors()).singleElement().asString().contains("SQUARE_SUM failed", "overflow");
  }

  @Test
  void aSumOfTextIsRefused() {
    assertThatThrownBy(() -> results(AggregateKind.SUM, DataType.STRING, "a"))
        .hasMessageContaining("SUM takes numbers, not STRING");
  }
}
