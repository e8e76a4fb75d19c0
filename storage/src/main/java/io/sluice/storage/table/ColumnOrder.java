package io.sluice.storage.table;

import com.google.common.primitives.Ints;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.Values;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Compares, hashes and sorts rows by some of their columns, as {@link Values} does. */
final class ColumnOrder {
  private final List<Field> fields;
  private final int[] columns;

  ColumnOrder(List<Field> fields, List<Integer> columns) {
    this.fields = fields;
    this.columns = Ints.toArray(columns);
  }

  /** Compares what {@link #box} gave. */
  static int compare(@Nullable Object[] left, @Nullable Object[] right) {
    return Arrays.compare(left, right, Values.ORDER);
  }

  int compare(Column[] left, int leftRow, Column[] right, int rightRow) {
    return compare(column -> left[column], leftRow, right, rightRow);
  }

  /** Asks only for the columns that it needs to tell the rows apart. */
  int compare(IntFunction<Column> left, int leftRow, Column[] right, int rightRow) {
    for (int column : columns) {
      Column one = left.apply(column);
      Column other = right[column];
      int order =
          one.isNull(leftRow) || other.isNull(rightRow)
              ? Boolean.compare(other.isNull(rightRow), one.isNull(leftRow))
              : Keys.compare(one, leftRow, other, rightRow);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }

  /** The columns that it compares. */
  Column[] pick(Column[] values) {
    Column[] picked = new Column[columns.length];
    for (int index = 0; index < picked.length; index++) {
      picked[index] = values[columns[index]];
    }
    return picked;
  }

  /** The same in every JVM, since filters of these hashes are stored. */
  long hash(Column[] values, int row) {
    long hash = 0;
    for (int column : columns) {
      hash = (hash ^ Keys.hash(values[column], row)) * 0x9E3779B97F4A7C15L;
      hash ^= hash >>> 32;
    }
    return hash;
  }

  @Nullable Object[] box(Column[] values, int row) {
    @Nullable Object[] boxed = new Object[columns.length];
    for (int index = 0; index < boxed.length; index++) {
      boxed[index] = values[columns[index]].box(row, fields.get(columns[index]).type());
    }
    return boxed;
  }

  /** Sorts row numbers, and keeps ties as they are. Runs that are in order cost one pass. */
  void sort(Column[] values, int[] rows) {
    new RowSort(
            this, Arrays.stream(columns).mapToObj(column -> values[column]).toList(), values, rows)
        .run();
  }
}
