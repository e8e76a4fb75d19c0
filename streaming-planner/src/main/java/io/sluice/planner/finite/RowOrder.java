package io.sluice.planner.finite;

import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.ranking.SortKey;
import java.util.Arrays;
import java.util.List;

/** Orders the rows of a buffer by some keys, and then perhaps by time. */
final class RowOrder {
  private static final int COMPARISONS_BETWEEN_CHECKS = 1 << 16;

  private final RowBuffer rows;
  private final SortKey[] keys;
  private final boolean thenByTime;
  private long comparisons;

  RowOrder(RowBuffer rows, List<SortKey> keys, boolean thenByTime) {
    this.rows = rows;
    this.keys = keys.toArray(new SortKey[0]);
    this.thenByTime = thenByTime;
  }

  /** The row numbers in order. Rows that sort alike stay as they came. */
  int[] sorted(OperatorContext context) {
    Integer[] numbers = new Integer[rows.size()];
    Arrays.setAll(numbers, row -> row);
    Arrays.sort(
        numbers,
        (left, right) -> {
          if (++comparisons % COMPARISONS_BETWEEN_CHECKS == 0) {
            context.checkAlive();
          }
          return compare(left, right);
        });
    return Arrays.stream(numbers).mapToInt(Integer::intValue).toArray();
  }

  int compare(int left, int right) {
    int order = compare(rows.columns(), left, right);
    return order == 0 && thenByTime ? Long.compare(rows.start(left), rows.start(right)) : order;
  }

  /** Compares the keys of any row with those of one in the buffer. */
  int compare(Column[] columns, int row, int held) {
    for (SortKey key : keys) {
      int order = key.compare(columns, row, rows.columns(), held);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }
}
