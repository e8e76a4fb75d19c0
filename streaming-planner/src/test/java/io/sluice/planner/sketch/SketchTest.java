package io.sluice.planner.sketch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.UserAggregate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SketchTest {
  /** Adds the rows to several states, saves and restores each, and merges them. */
  private static <S> Object inParts(UserAggregate<S> function, int parts, List<List<Object>> rows) {
    S total = function.start(List.of());
    for (int part = 0; part < parts; part++) {
      S state = function.start(List.of());
      for (int row = part; row < rows.size(); row += parts) {
        state = function.add(state, rows.get(row));
      }
      total = function.merge(total, function.fromBytes(function.toBytes(state)));
    }
    Object result = function.result(total);
    assertThat(function.result(function.fromBytes(function.toBytes(total)))).isEqualTo(result);
    return result;
  }

  private static List<List<Object>> shuffled(int count, IntFunction<List<Object>> row) {
    List<List<Object>> rows = new ArrayList<>(IntStream.range(0, count).mapToObj(row).toList());
    Collections.shuffle(rows, new Random(count));
    return rows;
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 100, 2000, 50_000})
  void theDistinctCountIsCloseAndTheSameHoweverItIsSplit(int distinct) {
    List<List<Object>> rows = shuffled(2 * distinct, i -> List.of("device-" + i / 2));
    long estimate = (Long) inParts(new ApproxCountDistinct(), 1, rows);
    assertThat(estimate).isCloseTo(distinct, withinPercentage(distinct <= 100 ? 0 : 3));
    assertThat(inParts(new ApproxCountDistinct(), 7, rows)).isEqualTo(estimate);
  }

  @Test
  void distinctValuesAreThoseOfAGroupBy() {
    List<List<Object>> rows =
        Stream.of(
                1L,
                1.0,
                "1",
                "",
                1.5,
                true,
                List.of(1L),
                List.of(1.0),
                List.of("a", "b"),
                List.of("a;b"))
            .map(value -> List.<Object>of(value))
            .toList();
    assertThat(inParts(new ApproxCountDistinct(), 2, rows)).isEqualTo(8L);
  }

  @ParameterizedTest
  @CsvSource({"0, 1", "0.07, 7", "0.5, 50", "0.955, 96", "1, 100"})
  void aPercentileOfFewValuesIsExact(double fraction, double expected) {
    assertThat(inParts(new ApproxPercentile(), 3, shuffled(100, i -> List.of(i + 1L, fraction))))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"0.01, 1", "0.5, 5", "0.5, 200", "0.99, 5", "1, 5"})
  void aPercentileOfManyValuesIsClose(double fraction, int parts) {
    List<List<Object>> rows = shuffled(50_000, i -> List.of(i + 1.0, fraction));
    double estimate = (Double) inParts(new ApproxPercentile(), parts, rows);
    assertThat(estimate).isCloseTo(50_000 * fraction, within(50_000 * 0.01));
  }

  @Test
  void aPercentileOfNothingIsNull() {
    assertThat(inParts(new ApproxPercentile(), 2, List.of())).isNull();
  }

  @Test
  void wrongArgumentsAreNamed() {
    ApproxPercentile percentile = new ApproxPercentile();
    assertThatThrownBy(() -> percentile.resultType(List.of(DataType.STRING, DataType.FLOAT)))
        .hasMessageContaining("STRING");
    assertThatThrownBy(() -> inParts(percentile, 1, List.of(List.of(1L, 95L))))
        .hasMessageContaining("from 0 to 1");
    assertThatThrownBy(() -> inParts(percentile, 1, List.of(List.of(Double.NaN, 0.5))))
        .hasMessageContaining("NaN is not a finite number");
  }
}
