package io.sluice.core.batch;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import org.jspecify.annotations.Nullable;

/** A column with {@link Storage#LONG}. */
public final class LongColumn extends Column {
  private record Bounds(int size, long lowest, long highest) {}

  private final long[] values;

  /** What was last found, since each instance of a stream asks. Threads may race for it. */
  private @Nullable Bounds bounds;

  public LongColumn(long[] values, boolean @Nullable [] nulls) {
    super(nulls);
    this.values = values;
  }

  public static LongColumn repeat(long value, int size) {
    return new LongColumn(RowArrays.repeat(value, size), null);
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
    for (int row = 0; row < size; row++) {
      signs |= (values[row] - lowest) | (highest - values[row]);
    }
    if (signs >= 0) {
      bounds = new Bounds(size, lowest, highest);
    }
    return signs >= 0;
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
  public Column gather(int[] rows, int count) {
    return new LongColumn(
        RowArrays.gather(values, rows, count), RowArrays.gatherMarks(nulls(), rows, count));
  }
}
