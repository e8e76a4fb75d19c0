package io.sluice.core.join;

import io.sluice.core.batch.Column;
import io.sluice.core.spi.Field;
import io.sluice.core.state.RowStore;
import io.sluice.core.state.SlotLists;
import io.sluice.core.state.SlotLongs;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;

/**
 * The rows that a join holds of one input, in a list for each key. A row that is taken off its list
 * can still be read by its slot until it is freed.
 */
final class JoinSide {
  private static final long BYTES_PER_ROW = 8 * Long.BYTES;

  final List<Field> fields;
  final boolean outer;
  final SlotLists lists = new SlotLists();
  final Expiries expiries = new Expiries();

  /** How many partners each row has; kept for an outer side only. */
  final SlotLongs partners = new SlotLongs();

  private final int[] keyColumns;
  private final Column[] key;
  private final RowStore rows;
  private final SlotPool pool = new SlotPool();
  private final SlotLongs keySlots = new SlotLongs();
  private final SlotLongs starts = new SlotLongs();

  JoinSide(List<Field> fields, List<Integer> keyColumns, boolean outer) {
    this.fields = fields;
    this.keyColumns = keyColumns.stream().mapToInt(Integer::intValue).toArray();
    this.outer = outer;
    key = new Column[keyColumns.size()];
    rows = new RowStore(fields);
  }

  /** The rows, to read by slot. */
  Column[] columns() {
    return rows.columns();
  }

  /** The key among an input's columns, in an array that the next call overwrites. */
  Column[] keyIn(Column[] input) {
    for (int i = 0; i < key.length; i++) {
      key[i] = input[keyColumns[i]];
    }
    return key;
  }

  boolean hasNullKey(Column[] input, int row) {
    for (int column : keyColumns) {
      if (input[column].isNull(row)) {
        return true;
      }
    }
    return false;
  }

  int keySlot(int slot) {
    return (int) keySlots.get(slot);
  }

  long start(int slot) {
    return starts.get(slot);
  }

  /** Adds a row to its key's list after {@code previous}, or first if that is none. */
  int add(int keySlot, int previous, Column[] input, int row, long start) {
    int slot = pool.take();
    rows.set(slot, input, row);
    keySlots.set(slot, keySlot);
    starts.set(slot, start);
    partners.set(slot, 0);
    lists.insertAfter(keySlot, previous, slot);
    return slot;
  }

  /**
   * The last row of a key that starts before the time, or {@link SlotPool#NONE}. The list must be
   * in order of time. It is searched from the nearer end, since one input may be far ahead.
   */
  int lastBefore(int keySlot, long time) {
    int slot = lists.last(keySlot);
    if (slot == SlotPool.NONE || start(slot) < time) {
      return slot;
    }
    int first = lists.first(keySlot);
    if (time - start(first) < start(slot) - time) {
      for (slot = first; start(slot) < time; ) {
        slot = lists.next(slot);
      }
      return lists.previous(slot);
    }
    while (slot != SlotPool.NONE && start(slot) >= time) {
      slot = lists.previous(slot);
    }
    return slot;
  }

  void free(int slot) {
    rows.clear(slot);
    pool.release(slot);
  }

  long bytes() {
    return rows.bytes() + BYTES_PER_ROW * pool.size();
  }

  void write(int keySlot, StateWriter state) {
    state.writeInt(lists.size(keySlot));
    for (int slot = lists.first(keySlot); slot != SlotPool.NONE; slot = lists.next(slot)) {
      state.writeValue(rows.box(slot));
      state.writeLong(start(slot));
      state.writeLong(partners.get(slot));
      state.writeLong(expiries.get(slot));
    }
  }

  void read(int keySlot, StateReader state) {
    for (int left = state.readInt(); left > 0; left--) {
      Column[] row = rows.unbox(state.readList());
      int slot = add(keySlot, lists.last(keySlot), row, 0, state.readLong());
      partners.set(slot, state.readLong());
      expiries.set(slot, state.readLong());
    }
  }
}
