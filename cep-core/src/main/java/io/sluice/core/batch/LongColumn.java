package io.sluice.core.batch;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A column with {@link ColumnStorage#LONG}. */
public final class LongColumn extends Column {
  private record Bounds(int size, long lowest, long highest, boolean ascending) {}

  private final long[] values;

  /** What was last found, since each instance of a stream asks. Threads may race for it. */
  private @Nullable Bounds bounds;

  public LongColumn(long[] values, boolean @Nullable [] nulls) {
    super(nulls);
    this.values = values;
  }

  public long[] values() {
    return values;
  }

  /**
   * Whether the first {@code size} rows are all within the bounds, of at most 2^62, and none NULL.
   */
  public boolean isAllWithin(int size, long lowest, long highest) {
    Bounds known = bounds;
    if (known != null && size <= known.size && lowest <= known.lowest && highest >= known.highest) {
      return true;
    }
    long signs = nulls() == null ? 0 : -1;
    int ascending = Math.min(1, size);
    while (ascending < size && values[ascending - 1] <= values[ascending]) {
      ascending++;
    }
    // Of the rows that ascend, only the first and the last can be outside.
    for (int row = 0; row < size; row = Math.max(row + 1, ascending - 1)) {
      signs |= (values[row] - lowest) | (highest - values[row]);
    }
    if (signs >= 0) {
      bounds = new Bounds(size, lowest, highest, ascending == size);
    }
    return signs >= 0;
  }

  /** Whether {@link #isAllWithin} has found that none of the first rows is below the one before. */
  public boolean isKnownToAscend(int size) {
    Bounds known = bounds;
    return known != null && known.ascending && size <= known.size;
  }

  @Override
  public @Nullable Object box(int row, DataType type) {
    if (isNull(row)) {
      return null;
    }
    if (type.kind() == TypeKind.BOOLEAN) {
      return values[row] != 0;
    }
    return values[row];
  }

  @Override
  public Column slice(int from, int to) {
    return new LongColumn(Arrays.copyOfRange(values, from, to), sliceNulls(from, to));
  }

  @Override
  public Column gather(int[] rows, int count) {
    return new LongColumn(
        RowArrays.gather(values, rows, count), RowArrays.gatherMarks(nulls(), rows, count));
  }
}
