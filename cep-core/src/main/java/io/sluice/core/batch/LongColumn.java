package io.sluice.core.batch;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import org.jspecify.annotations.Nullable;

/** A column with {@link Storage#LONG}. */
public final class LongColumn extends Column {
  private final long[] values;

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
