package io.sluice.driver.frame;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Fills one column, by row number. */
public final class VectorBuilder {
  private final ValueKind kind;
  private final int capacity;
  private long[] longs;
  private double[] doubles;
  private @Nullable Object[] objects;
  private boolean @Nullable [] nulls;

  public VectorBuilder(ValueKind kind, int capacity) {
    this.kind = kind;
    this.capacity = capacity;
    this.longs = new long[kind.isStoredAsLong() ? capacity : 0];
    this.doubles = new double[kind == ValueKind.FLOAT ? capacity : 0];
    this.objects = new Object[capacity - longs.length - doubles.length];
  }

  public void setLong(int row, long value) {
    longs[row] = value;
  }

  /** The arrays that are being filled, for a caller that writes to them until the next take. */
  public ColumnVector filling() {
    if (kind.isStoredAsLong()) {
      return ColumnVector.ofLongs(longs, nulls);
    }
    return kind == ValueKind.FLOAT
        ? ColumnVector.ofDoubles(doubles, nulls)
        : ColumnVector.ofObjects(objects, nulls);
  }

  /** Sets a value in the boxed form that {@link ValueKind} describes. */
  public void set(int row, @Nullable Object value) {
    if (value == null) {
      if (nulls == null) {
        nulls = new boolean[capacity];
      }
      nulls[row] = true;
    } else if (kind == ValueKind.BOOLEAN) {
      longs[row] = (Boolean) value ? 1 : 0;
    } else if (kind == ValueKind.FLOAT) {
      doubles[row] = (Double) value;
    } else if (kind.isStoredAsLong()) {
      longs[row] = (Long) value;
    } else {
      objects[row] = value;
    }
  }

  /** Forgets what was set in the row, so that it can be set again. */
  public void clear(int row) {
    if (nulls != null) {
      nulls[row] = false;
    }
    if (objects.length > 0) {
      objects[row] = null;
    }
  }

  /** Gives away the first {@code size} rows and starts empty. Only a full column is not copied. */
  public ColumnVector take(int size) {
    boolean full = size == capacity;
    boolean[] marks = nulls == null || full ? nulls : Arrays.copyOf(nulls, size);
    nulls = null;
    if (kind.isStoredAsLong()) {
      long[] taken = full ? longs : Arrays.copyOf(longs, size);
      longs = full ? new long[capacity] : longs;
      return ColumnVector.ofLongs(taken, marks);
    }
    if (kind == ValueKind.FLOAT) {
      double[] taken = full ? doubles : Arrays.copyOf(doubles, size);
      doubles = full ? new double[capacity] : doubles;
      return ColumnVector.ofDoubles(taken, marks);
    }
    @Nullable Object[] taken = objects;
    if (full) {
      objects = new Object[capacity];
    } else {
      taken = Arrays.copyOf(objects, size);
      Arrays.fill(objects, 0, size, null);
    }
    return ColumnVector.ofObjects(taken, marks);
  }
}
