package io.sluice.core.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.harness.Recorder;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DistinctLongCountsTest {
  private static final int TOTAL = 0;
  private static final int PART = 1;

  @ParameterizedTest
  @ValueSource(longs = {3, 100, 5_000, Long.MAX_VALUE})
  void countsWhileItsTableGrowsAndShrinks(long range) {
    Random random = new Random(range);
    DistinctLongCounts counts = new DistinctLongCounts(0);
    counts.grow(2);
    List<Field> input = List.of(new Field("n", DataType.BIGINT));
    Accumulators twin =
        new DistinctValues(
            new AggregateCall(AggregateKind.COUNT, List.of(0), true), input, new Recorder(input));
    twin.grow(1);
    List<long[]> parts = new ArrayList<>();
    for (int step = 0; step < 100 || !parts.isEmpty(); step++) {
      if (step < 100 && (parts.isEmpty() || random.nextInt(4) > 0)) {
        parts.add(random.longs(random.nextInt(60), -range, range).toArray());
        fill(counts, parts.get(parts.size() - 1));
        counts.merge(TOTAL, counts, PART);
      } else {
        fill(counts, parts.remove(random.nextInt(parts.size())));
        counts.subtract(TOTAL, counts, PART);
      }
      counts.clear(PART);
      if (step % 10 == 0) {
        StateWriter state = new StateWriter();
        counts.write(TOTAL, state);
        // Through its twin, which takes any value.
        twin.read(0, new StateReader(state.toBytes()));
        state = new StateWriter();
        twin.write(0, state);
        twin.clear(0);
        counts.clear(TOTAL);
        counts.read(TOTAL, new StateReader(state.toBytes()));
      }
      long expected = parts.stream().flatMapToLong(Arrays::stream).distinct().count();
      ColumnBuilder result = new ColumnBuilder(DataType.BIGINT, 1);
      counts.result(TOTAL, result, 0);
      assertThat(result.build().box(0, DataType.BIGINT)).isEqualTo(expected);
      assertThat(counts.heapBytes()).isBetween(16 * expected, 150 * expected);
    }
  }

  private static void fill(DistinctLongCounts counts, long[] values) {
    Column[] input = {new LongColumn(values, null)};
    for (int row = 0; row < values.length; row++) {
      counts.add(PART, input, row);
    }
  }
}
