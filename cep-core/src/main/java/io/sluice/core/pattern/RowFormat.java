package io.sluice.core.pattern;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.ColumnStorage;
import io.sluice.core.batch.DoubleColumn;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.state.KeyTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a partition keeps a row: as neighbouring cells of one array, so that all its rows take few
 * cache lines, with any objects in a second array. Text that is part of the key is not kept again.
 */
final class RowFormat {
  /** A time leaves this many of its cell's low bits, which mark the first numbers as NULL. */
  private static final int SPARE_BITS = 4;

  /** Cells for each row: the time, the numbers, further marks, and the size of any objects. */
  final int width;

  final int objectWidth;

  private final int numbers;

  private enum Home {
    LONG_CELL,
    DOUBLE_CELL,
    OBJECT,
    KEY
  }

  private final List<Field> fields;
  private final KeyTable keys;
  private final Home[] homes;

  /** For each column, its place among a row's cells or objects, or among the key's columns. */
  private final int[] places;

  /** Rows of the input, ready to be copied. */
  long[] packedCells = {};

  @Nullable Object[] packedObjects = {};

  RowFormat(List<Field> fields, List<Integer> keyColumns, KeyTable keys) {
    this.fields = fields;
    this.keys = keys;
    homes = new Home[fields.size()];
    places = new int[fields.size()];
    int cells = 1;
    int objects = 0;
    for (int column = 0; column < homes.length; column++) {
      DataType type = fields.get(column).type();
      if (type.kind() == TypeKind.STRING && keyColumns.contains(column)) {
        homes[column] = Home.KEY;
        places[column] = keyColumns.indexOf(column);
      } else if (ColumnStorage.of(type) == ColumnStorage.OBJECT) {
        homes[column] = Home.OBJECT;
        places[column] = objects++;
      } else {
        homes[column] =
            ColumnStorage.of(type) == ColumnStorage.LONG ? Home.LONG_CELL : Home.DOUBLE_CELL;
        places[column] = cells++;
      }
    }
    numbers = cells - 1;
    width = Math.max(cells, markCell(numbers) + 1) + (objects == 0 ? 0 : 1);
    objectWidth = objects;
  }

  /** The time of the row that begins at this cell. */
  static long time(long[] cells, int at) {
    return cells[at] >> SPARE_BITS;
  }

  /** The cell that tells how much heap a row's objects hold, if rows have any. */
  int objectBytes() {
    return width - 1;
  }

  boolean isNumber(int column) {
    return homes[column] == Home.LONG_CELL || homes[column] == Home.DOUBLE_CELL;
  }

  /** Which of a row's cells has a number. */
  int place(int column) {
    return places[column];
  }

  boolean isNull(long[] cells, int at, int place) {
    return (cells[at + markCell(place)] & markBit(place)) != 0;
  }

  /** Packs some rows column by column, and numbers them from 0. */
  void pack(Column[] input, long[] times, int from, int count) {
    if (packedCells.length < count * width) {
      packedCells = new long[count * width];
      packedObjects = new Object[count * objectWidth];
    }
    Arrays.fill(packedCells, 0, count * width, 0);
    for (int row = 0; row < count; row++) {
      packedCells[row * width] = times[from + row] << SPARE_BITS;
    }
    for (int column = 0; column < homes.length; column++) {
      int place = places[column];
      switch (homes[column]) {
        case LONG_CELL -> packLongs(((LongColumn) input[column]).values(), from, count, place);
        case DOUBLE_CELL ->
            packDoubles(((DoubleColumn) input[column]).values(), from, count, place);
        case OBJECT -> packObjects(((ObjectColumn) input[column]).values(), from, count, place);
        case KEY -> {}
      }
      boolean[] nulls = input[column].nulls();
      if (nulls != null && isNumber(column)) {
        packNulls(nulls, from, count, place);
      }
    }
  }

  /** Lets go of the objects of the packed rows. */
  void dropPacked() {
    Arrays.fill(packedObjects, null);
  }

  /** Sets a column of a kept row in the target's row. */
  void copy(RowRing ring, long row, int column, ColumnBuilder target, int targetRow) {
    int at = ring.cell(row);
    long[] cells = ring.cells;
    int place = places[column];
    Home home = homes[column];
    if (home == Home.KEY) {
      target.copy(targetRow, keys.columns()[place], ring.keySlot);
    } else if (home == Home.OBJECT) {
      target.set(targetRow, ring.objects[ring.index(row) * objectWidth + place]);
    } else if (isNull(cells, at, place)) {
      target.setNull(targetRow);
    } else if (home == Home.LONG_CELL) {
      target.setLong(targetRow, cells[at + place]);
    } else {
      target.setDouble(targetRow, Double.longBitsToDouble(cells[at + place]));
    }
  }

  List<@Nullable Object> box(RowRing ring, long row) {
    List<@Nullable Object> values = new ArrayList<>();
    for (int column = 0; column < homes.length; column++) {
      DataType type = fields.get(column).type();
      ColumnBuilder value = new ColumnBuilder(type, 1);
      copy(ring, row, column, value, 0);
      values.add(value.build().box(0, type));
    }
    return values;
  }

  /** Packs one row, given as {@link #box} gives it. */
  void pack(List<?> boxed, long time) {
    pack(Rows.of(fields, List.of(boxed)).columnArray(), new long[] {time}, 0, 1);
  }

  /** The cell that marks the number in this place as NULL. */
  private int markCell(int place) {
    return place <= SPARE_BITS ? 0 : numbers + 1 + (place - SPARE_BITS - 1) / Long.SIZE;
  }

  private static long markBit(int place) {
    return 1L << (place - 1);
  }

  private void packNulls(boolean[] nulls, int from, int count, int place) {
    for (int row = 0; row < count; row++) {
      packedCells[row * width + markCell(place)] |= nulls[from + row] ? markBit(place) : 0;
    }
  }

  private void packLongs(long[] values, int from, int count, int place) {
    for (int row = 0; row < count; row++) {
      packedCells[row * width + place] = values[from + row];
    }
  }

  private void packDoubles(double[] values, int from, int count, int place) {
    for (int row = 0; row < count; row++) {
      packedCells[row * width + place] = Double.doubleToRawLongBits(values[from + row]);
    }
  }

  private void packObjects(@Nullable Object[] values, int from, int count, int place) {
    for (int row = 0; row < count; row++) {
      packedObjects[row * objectWidth + place] = values[from + row];
      packedCells[row * width + objectBytes()] += ValueSizes.estimate(values[from + row]);
    }
  }
}
