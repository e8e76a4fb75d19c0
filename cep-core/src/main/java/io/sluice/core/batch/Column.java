package io.sluice.core.batch;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The values of one column of a batch. Columns are shared between queries and threads, so nobody
 * writes to the arrays once they are wrapped. The arrays may be longer than the batch.
 */
public abstract sealed class Column permits LongColumn, DoubleColumn, ObjectColumn {
  private final boolean @Nullable [] nulls;

  Column(boolean @Nullable [] nulls) {
    this.nulls = nulls;
  }

  /** So many NULLs. */
  public static Column ofNulls(DataType type, int size) {
    ColumnBuilder builder = new ColumnBuilder(type, size);
    for (int row = 0; row < size; row++) {
      builder.setNull(row);
    }
    return builder.build();
  }

  /** Marks the rows that are NULL; absent when none is. */
  public final boolean @Nullable [] nulls() {
    return nulls;
  }

  public final boolean isNull(int row) {
    return nulls != null && nulls[row];
  }

  /** The value in the boxed form that {@link TypeKind} gives for the type. */
  public abstract @Nullable Object box(int row, DataType type);

  /** A column of the first {@code count} of the given rows. */
  public abstract Column gather(int[] rows, int count);

  /** A column of a range of rows. Any beyond the end of the arrays are blank. */
  public abstract Column slice(int from, int to);

  final boolean @Nullable [] sliceNulls(int from, int to) {
    return nulls == null ? null : Arrays.copyOfRange(nulls, from, to);
  }

  /** An estimate of the memory that the first {@code size} rows hold. */
  public long estimateBytes(int size) {
    return (long) Long.BYTES * size;
  }
}
