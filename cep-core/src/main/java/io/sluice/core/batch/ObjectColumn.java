package io.sluice.core.batch;

import io.sluice.core.spi.DataType;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A column with {@link ColumnStorage#OBJECT}. A NULL row is both marked and null in the array. */
public final class ObjectColumn extends Column {
  private record Estimate(int size, long bytes) {}

  private final @Nullable Object[] values;

  /** The last one, since every buffer that the column passes asks. Threads may race for it. */
  private @Nullable Estimate estimate;

  public ObjectColumn(@Nullable Object[] values, boolean @Nullable [] nulls) {
    super(nulls);
    this.values = values;
  }

  /** So many strings, none of them NULL, whose lengths add up to {@code length}. */
  public static ObjectColumn ofTexts(@Nullable Object[] values, int size, long length) {
    ObjectColumn column = new ObjectColumn(values, null);
    column.estimate = new Estimate(size, size * ValueSizes.estimate("") + length);
    return column;
  }

  public @Nullable Object[] values() {
    return values;
  }

  @Override
  public @Nullable Object box(int row, DataType type) {
    return values[row];
  }

  @Override
  public Column slice(int from, int to) {
    return new ObjectColumn(Arrays.copyOfRange(values, from, to), sliceNulls(from, to));
  }

  @Override
  public Column gather(int[] rows, int count) {
    @Nullable Object[] gathered = new Object[count];
    for (int i = 0; i < count; i++) {
      gathered[i] = values[rows[i]];
    }
    return new ObjectColumn(gathered, RowArrays.gatherMarks(nulls(), rows, count));
  }

  @Override
  public long estimateBytes(int size) {
    Estimate known = estimate;
    if (known != null && known.size == size) {
      return known.bytes;
    }
    long bytes = 0;
    for (int row = 0; row < size; row++) {
      bytes += ValueSizes.estimate(values[row]);
    }
    estimate = new Estimate(size, bytes);
    return bytes;
  }
}
