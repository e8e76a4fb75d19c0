package io.sluice.core.batch;

import io.sluice.core.spi.DataType;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A column with {@link ColumnStorage#DOUBLE}. */
public final class DoubleColumn extends Column {
  private final double[] values;

  public DoubleColumn(double[] values, boolean @Nullable [] nulls) {
    super(nulls);
    this.values = values;
  }

  public double[] values() {
    return values;
  }

  @Override
  public @Nullable Object box(int row, DataType type) {
    return isNull(row) ? null : values[row];
  }

  @Override
  public Column slice(int from, int to) {
    return new DoubleColumn(Arrays.copyOfRange(values, from, to), sliceNulls(from, to));
  }

  @Override
  public Column gather(int[] rows, int count) {
    double[] gathered = new double[count];
    for (int i = 0; i < count; i++) {
      gathered[i] = values[rows[i]];
    }
    return new DoubleColumn(gathered, RowArrays.gatherMarks(nulls(), rows, count));
  }
}
