package io.sluice.planner.runtime;

import static java.util.Objects.requireNonNullElseGet;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.ColumnStorage;
import io.sluice.core.spi.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Arrays for the length of one batch, which a thread uses again for the next. New ones would come
 * from memory that is in no cache, and that costs more than a simple filter does. They are the
 * thread's and not the query's, so that idle queries hold none.
 */
final class Scratch {
  private static final int MOST_ROWS = 4 * Batch.PREFERRED_SIZE;
  private static final int MOST_ARRAYS = 4;
  private static final ThreadLocal<Scratch> KEPT =
      ThreadLocal.withInitial(() -> new Scratch(MOST_ROWS, MOST_ARRAYS));

  private final int[] rowNumbers;
  private final long[] @Nullable [] longs;
  private final double[] @Nullable [] doubles;
  private int rows;
  private int longsLent;
  private int doublesLent;

  private Scratch(int capacity, int arrays) {
    rowNumbers = new int[capacity];
    longs = new long[arrays][];
    doubles = new double[arrays][];
  }

  /** Takes back all that this thread has been lent. */
  static Scratch forRows(int rows) {
    // For a few rows, new arrays cost less than finding the thread's.
    Scratch scratch =
        rows < Batch.PREFERRED_SIZE / 8 || rows > MOST_ROWS ? new Scratch(rows, 0) : KEPT.get();
    scratch.rows = rows;
    scratch.longsLent = 0;
    scratch.doublesLent = 0;
    return scratch;
  }

  int[] rowNumbers() {
    return rowNumbers;
  }

  /** What it builds must be copied. */
  ColumnBuilder builder(DataType type) {
    ColumnStorage storage = ColumnStorage.of(type);
    if (storage == ColumnStorage.LONG && longsLent < longs.length) {
      long[] values = requireNonNullElseGet(longs[longsLent], () -> new long[MOST_ROWS]);
      longs[longsLent++] = values;
      return new ColumnBuilder(values);
    }
    if (storage == ColumnStorage.DOUBLE && doublesLent < doubles.length) {
      double[] values = requireNonNullElseGet(doubles[doublesLent], () -> new double[MOST_ROWS]);
      doubles[doublesLent++] = values;
      return new ColumnBuilder(values);
    }
    return new ColumnBuilder(type, rows);
  }
}
