package io.sluice.core.join;

import io.sluice.core.batch.Column;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.SlotLists;
import io.sluice.core.state.SlotLongs;
import io.sluice.core.state.SlotPool;

/**
 * Finds the row of a side that a removal means: the oldest with its values. The index is built at
 * the first removal, so an input that has none does not pay for it.
 */
final class EqualRows {
  private static final long BYTES_PER_ROW = 2 * Long.BYTES;

  private final JoinSide side;
  private final KeyTable joinKeys;
  private final KeyTable values;
  private final SlotLists equal = new SlotLists();
  private final SlotLongs valueSlots = new SlotLongs();
  private boolean built;
  private long size;

  EqualRows(JoinSide side, KeyTable joinKeys) {
    this.side = side;
    this.joinKeys = joinKeys;
    values = new KeyTable(side.fields);
  }

  /** The row's slot, or {@link SlotPool#NONE}. */
  int find(Column[] input, int row) {
    if (!built) {
      built = true;
      for (int key : joinKeys.slots(unused -> true)) {
        for (int slot = side.lists.first(key);
            slot != SlotPool.NONE;
            slot = side.lists.next(slot)) {
          add(slot);
        }
      }
    }
    int value = values.find(input, row);
    return value == SlotPool.NONE ? SlotPool.NONE : equal.first(value);
  }

  void add(int slot) {
    if (built) {
      int value = values.add(side.columns(), slot);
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
}
