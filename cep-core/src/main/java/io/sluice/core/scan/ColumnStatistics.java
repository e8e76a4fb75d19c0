package io.sluice.core.scan;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.DoubleColumn;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.Values;
import io.sluice.core.spi.DataType;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one column holds in some rows.
 *
 * @param min the least value in the order of {@link Values}; null if all rows are NULL. It and
 *     {@code max} are values of the column, and all its values are of one kind, with no NaN.
 */
public record ColumnStatistics(long nulls, @Nullable Object min, @Nullable Object max) {
  /** Longer texts would make the statistics as large as the rows. */
  private static final int LONGEST_TEXT = 128;

  public static final ColumnStatistics NO_ROWS = new ColumnStatistics(0, null, null);

  /** Of a range of rows; nothing if its values have no short bounds of one kind. */
  public static Optional<ColumnStatistics> of(Column column, DataType type, int from, int to) {
    if (column instanceof LongColumn longs && longs.isKnownToAscend(to) && from < to) {
      return bounded(0, column.box(from, type), column.box(to - 1, type));
    }
    int least = -1;
    int greatest = -1;
    int nulls = 0;
    for (int row = from; row < to; row++) {
      if (column.isNull(row)) {
        nulls++;
      } else if (least < 0) {
        if (!isShort(column.box(row, type))) {
          return Optional.empty();
        }
        least = row;
        greatest = row;
      } else if (compare(column, row, greatest) > 0) {
        greatest = row;
      } else if (compare(column, row, least) < 0) {
        least = row;
      }
    }
    return least < 0
        ? Optional.of(new ColumnStatistics(nulls, null, null))
        : bounded(nulls, column.box(least, type), column.box(greatest, type));
  }

  /** Of these rows and those together. */
  public Optional<ColumnStatistics> plus(ColumnStatistics other) {
    if (min == null || other.min == null) {
      ColumnStatistics some = min == null ? other : this;
      return Optional.of(new ColumnStatistics(nulls + other.nulls, some.min, some.max));
    }
    return bounded(
        nulls + other.nulls,
        Values.compare(min, other.min) <= 0 ? min : other.min,
        Values.compare(max, other.max) >= 0 ? max : other.max);
  }

  /** Whether two values can be ordered with no conversion that could fail. */
  public static boolean areAlike(@Nullable Object left, @Nullable Object right) {
    return left instanceof Number
        ? right instanceof Number && !isNaN(left) && !isNaN(right)
        : left != null && right != null && left.getClass() == right.getClass();
  }

  private static Optional<ColumnStatistics> bounded(
      long nulls, @Nullable Object min, @Nullable Object max) {
    return areAlike(min, max) && isShort(min) && isShort(max)
        ? Optional.of(new ColumnStatistics(nulls, min, max))
        : Optional.empty();
  }

  private static boolean isShort(@Nullable Object value) {
    return value instanceof String text
        ? text.length() <= LONGEST_TEXT
        : value instanceof Number || value instanceof Boolean;
  }

  private static boolean isNaN(Object value) {
    return value instanceof Double real && real.isNaN();
  }

  private static int compare(Column column, int left, int right) {
    if (column instanceof LongColumn longs) {
      return Long.compare(longs.values()[left], longs.values()[right]);
    }
    if (column instanceof DoubleColumn doubles) {
      return Values.compareDoubles(doubles.values()[left], doubles.values()[right]);
    }
    @Nullable Object[] values = ((ObjectColumn) column).values();
    return Values.compare(values[left], values[right]);
  }
}
