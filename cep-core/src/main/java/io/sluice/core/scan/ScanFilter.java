package io.sluice.core.scan;

import io.sluice.core.batch.Column;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Tests that every row of a query's result has passed. A scan may skip the rows that fail one. */
public record ScanFilter(List<ColumnTest> tests) {
  public static final ScanFilter NONE = new ScanFilter(List.of());

  private static final int SAMPLE = 32;

  public ScanFilter and(ColumnTest test) {
    return new ScanFilter(Stream.concat(tests.stream(), Stream.of(test)).toList());
  }

  /** Whether some row may pass, given the statistics of each column as far as they are known. */
  public boolean mayPass(IntFunction<Optional<ColumnStatistics>> statistics) {
    for (ColumnTest test : tests) {
      Optional<ColumnStatistics> known = statistics.apply(test.column());
      if (known.isPresent() && !test.mayPass(known.get())) {
        return false;
      }
    }
    return true;
  }

  /** Keeps those of the row numbers that may pass. It asks for no column once none is left. */
  public int select(IntFunction<Column> columns, int[] rows) {
    int count = rows.length;
    for (int index = 0; index < tests.size() && count > 0; index++) {
      ColumnTest test = tests.get(index);
      Column values = columns.apply(test.column());
      count = passesMost(test, values, rows, count) ? count : test.select(values, rows, count);
    }
    return count;
  }

  /** Copying the many rows that pass would cost more than the few others cost the query. */
  private static boolean passesMost(ColumnTest test, Column values, int[] rows, int count) {
    if (count < SAMPLE * SAMPLE) {
      return false;
    }
    int[] sample = new int[SAMPLE];
    Arrays.setAll(sample, index -> rows[index * (count / SAMPLE) + index % 7]);
    return test.select(values, sample, SAMPLE) > SAMPLE / 2;
  }
}
