package io.sluice.core.join;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotLists;
import io.sluice.core.state.SlotLongs;
import io.sluice.core.state.SlotPool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Finds the row of a side that a removal means: the oldest with its values. That is mostly one of
 * the first of its key, so an index is built only when a search has had to go further.
 */
final class EqualRows {
  private static final int LONGEST_SEARCH = 8;
  private static final long BYTES_PER_ROW = 3 * Long.BYTES;

  private final JoinSide side;
  private final KeyTable joinKeys;

  /** A row's stored columns, and then the slot of its key. */
  private final KeyTable values;

  private final SlotLists equal = new SlotLists();
  private final SlotLongs valueSlots = new SlotLongs();
  private long[] keyColumn = {};
  private boolean built;
  private long size;

  EqualRows(JoinSide side, KeyTable joinKeys) {
    this.side = side;
    this.joinKeys = joinKeys;
    List<Field> fields = new ArrayList<>(side.values.storedFields());
    fields.add(new Field("key", DataType.BIGINT));
    values = new KeyTable(fields);
  }

  /** The row's slot, or {@link SlotPool#NONE}. */
  int find(Column[] stored, int row, int keySlot) {
    int slot = side.lists.first(keySlot);
    for (int tried = 0; tried < LONGEST_SEARCH; tried++) {
      if (slot == KeyLists.END) {
        return SlotPool.NONE;
      }
      if (Keys.equal(stored, row, side.values.stored(), slot)) {
        return slot;
      }
      slot = side.lists.next(slot);
    }
    if (!built) {
      build();
    }
    int value = values.find(withKey(stored, row, keySlot), row);
    return value == SlotPool.NONE ? SlotPool.NONE : equal.first(value);
  }

  void add(int slot) {
    if (built) {
      int value = values.add(withKey(side.values.stored(), slot, side.values.keySlot(slot)), slot);
      valueSlots.set(slot, value);
      equal.append(value, slot);
      size++;
    }
  }

  void remove(int slot) {
    if (built) {
      int value = (int) valueSlots.get(slot);
      equal.remove(value, slot);
      if (equal.size(value) == 0) {
        values.remove(value);
      }
      size--;
    }
  }

  long bytes() {
    return values.bytes() + BYTES_PER_ROW * size;
  }

  private void build() {
    built = true;
    for (int key : joinKeys.slots(unused -> true)) {
      for (int slot = side.lists.first(key); slot != KeyLists.END; slot = side.lists.next(slot)) {
        add(slot);
      }
    }
  }

  /** The columns, and one more that has the key's slot in the given row. */
  private Column[] withKey(Column[] stored, int row, int keySlot) {
    if (row >= keyColumn.length) {
      keyColumn = new long[SlotPool.capacityFor(row)];
    }
    keyColumn[row] = keySlot;
    Column[] columns = Arrays.copyOf(stored, stored.length + 1);
    columns[stored.length] = new LongColumn(keyColumn, null);
    return columns;
  }
}
