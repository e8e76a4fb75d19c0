package io.sluice.core.join;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.RowStore;
import io.sluice.core.state.SlotPool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The values of the rows that a join holds of one input, by slot. Text that is part of the key is
 * kept once, in the table of keys, unless the side can be missing from a row of the result.
 */
final class SideValues {
  /** The slot of a row of NULLs, which stands in for a missing partner. */
  static final int PADDING = 0;

  private final List<Field> fields;
  private final KeyTable keys;

  /** For each column, its place in the key if it is read from there, and otherwise -1. */
  private final int[] placesInKey;

  private final int[] storedColumns;
  private final RowStore stored;
  private final long paddingBytes;
  private int[] keySlots = new int[1];

  SideValues(List<Field> fields, List<Integer> keyColumns, KeyTable keys, boolean canBeMissing) {
    this.fields = fields;
    this.keys = keys;
    placesInKey = new int[fields.size()];
    Arrays.setAll(
        placesInKey,
        column ->
            canBeMissing || fields.get(column).type().kind() != TypeKind.STRING
                ? -1
                : keyColumns.indexOf(column));
    storedColumns =
        IntStream.range(0, fields.size()).filter(column -> placesInKey[column] < 0).toArray();
    stored = new RowStore(storedFields());
    stored.set(PADDING, Rows.nulls(storedFields()).columnArray(), 0);
    paddingBytes = stored.bytes();
  }

  List<Field> storedFields() {
    return Arrays.stream(storedColumns).mapToObj(fields::get).toList();
  }

  /** Those of an input's columns that are stored for each row. */
  Column[] storedOf(Column[] input) {
    Column[] columns = new Column[storedColumns.length];
    Arrays.setAll(columns, i -> input[storedColumns[i]]);
    return columns;
  }

  /** The same columns of the rows that are held, to read by slot. */
  Column[] stored() {
    return stored.columns();
  }

  int keySlot(int slot) {
    return keySlots[slot];
  }

  /** The columns are those that {@link #storedOf} gives. */
  void set(int slot, int keySlot, Column[] columns, int row) {
    if (slot >= keySlots.length) {
      keySlots = Arrays.copyOf(keySlots, SlotPool.capacityFor(slot));
    }
    keySlots[slot] = keySlot;
    stored.set(slot, columns, row);
  }

  void clear(int slot) {
    stored.clear(slot);
  }

  /** All the columns of the first {@code count} of the given rows. */
  Rows gather(int[] slots, int count) {
    int[] keysOfRows = new int[storedColumns.length == placesInKey.length ? 0 : count];
    for (int i = 0; i < keysOfRows.length; i++) {
      keysOfRows[i] = keySlots[slots[i]];
    }
    List<Column> columns = new ArrayList<>();
    int next = 0;
    for (int place : placesInKey) {
      columns.add(
          place < 0
              ? stored()[next++].gather(slots, count)
              : keys.columns()[place].gather(keysOfRows, count));
    }
    return new Rows(count, columns);
  }

  List<@Nullable Object> box(int slot) {
    return gather(new int[] {slot}, 1).box(0, fields);
  }

  long bytes() {
    return stored.bytes() - paddingBytes;
  }
}
