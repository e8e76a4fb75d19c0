package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.Field;
import io.sluice.core.state.RowStore;
import io.sluice.planner.plan.FiniteRun;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Rows with their times, numbered from 0 as they were added. */
final class RowBuffer implements FiniteRun.Held {
  /** A row's time, and its number in the arrays that order it. */
  private static final long BYTES_PER_ROW = 32;

  private final RowStore store;
  private long[] starts = new long[0];
  private int size;

  RowBuffer(List<Field> fields) {
    store = new RowStore(fields);
  }

  int size() {
    return size;
  }

  /** To read by row number. The array stays the same, and its columns grow. */
  Column[] columns() {
    return store.columns();
  }

  long start(int row) {
    return starts[row];
  }

  void add(Batch batch) {
    Column[] columns = batch.rows().columnArray();
    if (size + batch.size() > starts.length) {
      starts = Arrays.copyOf(starts, Math.max(size + batch.size(), 2 * size));
    }
    for (int row = 0; row < batch.size(); row++) {
      store.set(size, columns, row);
      starts[size++] = batch.starts()[row];
    }
  }

  Batch gather(int[] rows, int count) {
    return new Batch(
        new Rows(size, List.of(columns())).gather(rows, count),
        RowArrays.gather(starts, rows, count));
  }

  /** Gives the first {@code count} of the rows, batch by batch. */
  void give(int[] rows, int count, Consumer<Batch> output) {
    for (int from = 0; from < count; from += Batch.PREFERRED_SIZE) {
      int[] part = Arrays.copyOfRange(rows, from, Math.min(count, from + Batch.PREFERRED_SIZE));
      output.accept(gather(part, part.length));
    }
  }

  @Override
  public long bytes() {
    return store.bytes() + BYTES_PER_ROW * size;
  }
}
