package io.sluice.storage.table;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** Gathers about one batch of the rows that expire, if they are wanted. */
final class ExpiredRows {
  private final SortLayout layout;
  private final boolean wanted;
  private final List<Rows> parts = new ArrayList<>();
  private int count;

  ExpiredRows(SortLayout layout, boolean wanted) {
    this.layout = layout;
    this.wanted = wanted;
  }

  boolean isFull() {
    return wanted && count >= Batch.PREFERRED_SIZE;
  }

  void add(IntFunction<Column> columns, int[] rows, int size) {
    if (wanted && size > 0) {
      count += size;
      parts.add(
          new Rows(
              size,
              layout.allColumns().stream()
                  .map(column -> columns.apply(column).gather(rows, size))
                  .toList()));
    }
  }

  /** In the order of their times. */
  Rows rows() {
    Rows all = Rows.concat(layout.fields(), parts);
    return all.gather(
        RowArrays.stableOrder(((LongColumn) all.column(layout.time())).values(), count), count);
  }
}
