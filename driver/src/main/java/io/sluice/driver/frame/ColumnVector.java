package io.sluice.driver.frame;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One column's values, in the one of three arrays that suits its kind. The arrays may be shared
 * with the engine and with other readers, so nobody writes to them.
 */
public final class ColumnVector {
  private static final long[] NO_LONGS = {};
  private static final double[] NO_DOUBLES = {};
  private static final Object[] NO_OBJECTS = {};

  private final long[] longs;
  private final double[] doubles;
  private final @Nullable Object[] objects;
  private final boolean @Nullable [] nulls;
  private OptionalLong textLength = OptionalLong.empty();

  private ColumnVector(
      long[] longs, double[] doubles, @Nullable Object[] objects, boolean @Nullable [] nulls) {
    this.longs = longs;
    this.doubles = doubles;
    this.objects = objects;
    this.nulls = nulls;
  }

  public static ColumnVector ofLongs(long[] values, boolean @Nullable [] nulls) {
    return new ColumnVector(values, NO_DOUBLES, NO_OBJECTS, nulls);
  }

  public static ColumnVector ofDoubles(double[] values, boolean @Nullable [] nulls) {
    return new ColumnVector(NO_LONGS, values, NO_OBJECTS, nulls);
  }

  public static ColumnVector ofObjects(@Nullable Object[] values, boolean @Nullable [] nulls) {
    return new ColumnVector(NO_LONGS, NO_DOUBLES, values, nulls);
  }

  /** The same strings, from a maker that has added up their lengths. */
  public ColumnVector withTextLength(long length) {
    ColumnVector measured = ofObjects(objects, nulls);
    measured.textLength = OptionalLong.of(length);
    return measured;
  }

  /** Where it is known, it saves the engine from reading each string for its size. */
  public OptionalLong textLength() {
    return textLength;
  }

  public long[] longs() {
    return longs;
  }

  public double[] doubles() {
    return doubles;
  }

  public @Nullable Object[] objects() {
    return objects;
  }

  /** Marks the rows that are NULL; may be absent when none is. */
  public boolean @Nullable [] nulls() {
    return nulls;
  }

  public boolean isNull(int row) {
    return nulls != null && nulls[row];
  }

  /** The value in the boxed form that {@link ValueKind} describes. */
  public @Nullable Object box(int row, ValueKind kind) {
    if (isNull(row)) {
      return null;
    }
    if (kind == ValueKind.BOOLEAN) {
      return longs[row] != 0;
    }
    if (kind == ValueKind.FLOAT) {
      return doubles[row];
    }
    return kind.isStoredAsLong() ? (Object) longs[row] : objects[row];
  }
}
