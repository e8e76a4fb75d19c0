package io.sluice.planner.finite;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.DoubleColumn;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.Values;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.relational.Ranking;
import io.sluice.core.spi.Field;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** Orders the rows of a buffer by some keys, and then perhaps by time. */
final class RowOrder {
  private static final int COMPARISONS_BETWEEN_CHECKS = 1 << 16;

  private final RowBuffer rows;
  private final Ranking.SortKey[] keys;
  private final boolean thenByTime;
  private long comparisons;

  RowOrder(RowBuffer rows, List<Ranking.SortKey> keys, boolean thenByTime) {
    this.rows = rows;
    this.keys = keys.toArray(new Ranking.SortKey[0]);
    this.thenByTime = thenByTime;
  }

  static String explain(List<Field> fields, List<Ranking.SortKey> keys) {
    return keys.stream()
        .map(key -> fields.get(key.column()).name() + (key.descending() ? " DESC" : ""))
        .collect(Collectors.joining(", ", "(", ")"));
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
    for (Ranking.SortKey key : keys) {
      Column left = columns[key.column()];
      Column right = rows.columns()[key.column()];
      int order;
      if (left.isNull(row) || right.isNull(held)) {
        order = Boolean.compare(left.isNull(row), right.isNull(held));
        order = key.nullsFirst() ? -order : order;
      } else {
        order =
            key.descending() ? compare(right, held, left, row) : compare(left, row, right, held);
      }
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }

  /** Compares two values of one type, of which neither is NULL. */
  static int compare(Column left, int leftRow, Column right, int rightRow) {
    if (left instanceof LongColumn longs) {
      return Long.compare(longs.values()[leftRow], ((LongColumn) right).values()[rightRow]);
    }
    return left instanceof DoubleColumn doubles
        ? Values.compareDoubles(
            doubles.values()[leftRow], ((DoubleColumn) right).values()[rightRow])
        : Values.compare(
            ((ObjectColumn) left).values()[leftRow], ((ObjectColumn) right).values()[rightRow]);
  }
}
