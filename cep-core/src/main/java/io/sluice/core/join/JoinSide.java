package io.sluice.core.join;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.batch.Values;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Expiries;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.SlotLongs;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;
import java.util.function.Function;

/**
 * The rows that a join holds of one input, in a list for each key. A row that is dropped can still
 * be read by its slot until {@link #freeDropped}.
 */
final class JoinSide {
  private static final long BYTES_PER_ROW = 8 * Long.BYTES;

  final List<Field> fields;
  final List<Integer> keyColumns;
  final boolean keysMayHaveNan;
  final boolean outer;
  final SideValues values;
  final KeyLists lists = new KeyLists();
  final Expiries expiries;

  /** How many partners each row has; kept for an outer side only. */
  final SlotLongs partners = new SlotLongs();

  /**
   * Slots are used again in the order in which their rows went. That is mostly the order in which
   * they came, so rows that come together stay neighbours in memory.
   */
  private final SlotQueue unused = new SlotQueue();

  /** How many of the last unused slots have yet to be freed. */
  private int dropped;

  private int slotLimit = SideValues.PADDING + 1;
  private int size;

  JoinSide(
      List<Field> fields,
      List<Integer> keyColumns,
      KeyTable keys,
      boolean outer,
      boolean canBeMissing,
      Function<KeyLists, Expiries> newExpiries) {
    this.fields = fields;
    this.keyColumns = keyColumns;
    keysMayHaveNan = keyColumns.stream().anyMatch(key -> Values.mayHaveNan(fields.get(key).type()));
    this.outer = outer;
    expiries = newExpiries.apply(lists);
    values = new SideValues(fields, keyColumns, keys, canBeMissing);
  }

  /** How many rows are in its lists. */
  int size() {
    return size;
  }

  long start(int slot) {
    return lists.start(slot);
  }

  /** Adds a row to its key's list after {@code previous}, or first if that is the end. */
  int add(int keySlot, int previous, Column[] stored, int row, long start) {
    int slot = unused.size() > dropped ? unused.poll() : slotLimit++;
    values.set(slot, keySlot, stored, row);
    if (outer) {
      partners.set(slot, 0);
    }
    lists.insertAfter(keySlot, previous, slot, start);
    size++;
    return slot;
  }

  /** Takes a row off its key's list, so that no later row meets it. */
  void drop(int slot) {
    lists.remove(values.keySlot(slot), slot);
    unused.add(slot);
    dropped++;
    size--;
  }

  int dropped() {
    return dropped;
  }

  void freeDropped() {
    for (; dropped > 0; dropped--) {
      values.clear(unused.get(unused.size() - dropped));
    }
  }

  long bytes() {
    return values.bytes() + BYTES_PER_ROW * (size + dropped);
  }

  void write(int keySlot, StateWriter state) {
    state.writeInt(lists.size(keySlot));
    for (int slot = lists.first(keySlot); slot != KeyLists.END; slot = lists.next(slot)) {
      state.writeValue(values.box(slot));
      state.writeLong(start(slot));
      state.writeLong(partners.get(slot));
      state.writeLong(expiries.get(slot));
    }
  }

  void read(int keySlot, StateReader state) {
    for (int left = state.readInt(); left > 0; left--) {
      Column[] row = values.storedOf(Rows.of(fields, List.of(state.readList())).columnArray());
      int slot = add(keySlot, lists.last(keySlot), row, 0, state.readLong());
      long partnerCount = state.readLong();
      if (outer) {
        partners.set(slot, partnerCount);
      }
      expiries.set(slot, state.readLong());
    }
  }
}
