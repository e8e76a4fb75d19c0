package io.sluice.core.batch;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes one column, by row number and in any order. Each row must be set before it is built. */
public final class ColumnBuilder {
  private static final long[] NO_LONGS = {};
  private static final double[] NO_DOUBLES = {};
  private static final Object[] NO_OBJECTS = {};

  private final ColumnStorage storage;
  private long[] longs = NO_LONGS;
  private double[] doubles = NO_DOUBLES;
  private @Nullable Object[] objects = NO_OBJECTS;
  private boolean @Nullable [] nulls;
  private int capacity;

  public ColumnBuilder(DataType type, int capacity) {
    this.storage = ColumnStorage.of(type);
    resize(capacity);
  }

  /** Writes over an array that it is lent. */
  public ColumnBuilder(long[] values) {
    storage = ColumnStorage.LONG;
    longs = values;
    capacity = values.length;
  }

  /** Writes over an array that it is lent. */
  public ColumnBuilder(double[] values) {
    storage = ColumnStorage.DOUBLE;
    doubles = values;
    capacity = values.length;
  }

  /** One for each field. */
  public static ColumnBuilder[] of(List<Field> fields, int capacity) {
    ColumnBuilder[] builders = new ColumnBuilder[fields.size()];
    Arrays.setAll(builders, column -> new ColumnBuilder(fields.get(column).type(), capacity));
    return builders;
  }

  /** Makes room for rows numbered below {@code rows}. */
  public void ensureCapacity(int rows) {
    if (rows > capacity) {
      resize(Math.max(rows, 2 * capacity));
    }
  }

  public void setLong(int row, long value) {
    longs[row] = value;
    clearNull(row);
  }

  public void setDouble(int row, double value) {
    doubles[row] = value;
    clearNull(row);
  }

  public void setObject(int row, Object value) {
    objects[row] = value;
    clearNull(row);
  }

  public void setNull(int row) {
    if (nulls == null) {
      nulls = new boolean[capacity];
    }
    nulls[row] = true;
    if (storage == ColumnStorage.OBJECT) {
      objects[row] = null;
    }
  }

  /** Sets a value in the boxed form that {@link TypeKind} gives for the column's type. */
  public void set(int row, @Nullable Object value) {
    if (value == null) {
      setNull(row);
      return;
    }
    switch (storage) {
      case LONG -> setLong(row, value instanceof Boolean flag ? (flag ? 1 : 0) : (Long) value);
      case DOUBLE -> setDouble(row, (Double) value);
      case OBJECT -> setObject(row, value);
    }
  }

  /** Copies a value from a column of the same storage. */
  public void copy(int row, Column source, int sourceRow) {
    if (source.isNull(sourceRow)) {
      setNull(row);
      return;
    }
    if (source instanceof LongColumn numbers) {
      longs[row] = numbers.values()[sourceRow];
    } else if (source instanceof DoubleColumn reals) {
      doubles[row] = reals.values()[sourceRow];
    } else {
      objects[row] = ((ObjectColumn) source).get(sourceRow);
    }
    clearNull(row);
  }

  /** Copies the first {@code count} values of a column of the same storage, from a row on. */
  public void copyAll(int firstRow, Column source, int count) {
    if (source instanceof LongColumn numbers) {
      System.arraycopy(numbers.values(), 0, longs, firstRow, count);
    } else if (source instanceof DoubleColumn reals) {
      System.arraycopy(reals.values(), 0, doubles, firstRow, count);
    } else {
      System.arraycopy(((ObjectColumn) source).values(), 0, objects, firstRow, count);
    }
    for (int row = 0; row < count && (nulls != null || source.nulls() != null); row++) {
      if (source.isNull(row)) {
        setNull(firstRow + row);
      } else {
        clearNull(firstRow + row);
      }
    }
  }

  /** The column, on the builder's own arrays: rows that it covers must not be set again. */
  public Column build() {
    return switch (storage) {
      case LONG -> new LongColumn(longs, nulls);
      case DOUBLE -> new DoubleColumn(doubles, nulls);
      case OBJECT -> new ObjectColumn(objects, nulls);
    };
  }

  private void clearNull(int row) {
    if (nulls != null) {
      nulls[row] = false;
    }
  }

  private void resize(int rows) {
    switch (storage) {
      case LONG -> longs = Arrays.copyOf(longs, rows);
      case DOUBLE -> doubles = Arrays.copyOf(doubles, rows);
      case OBJECT -> objects = Arrays.copyOf(objects, rows);
    }
    if (nulls != null) {
      nulls = Arrays.copyOf(nulls, rows);
    }
    capacity = rows;
  }
}
