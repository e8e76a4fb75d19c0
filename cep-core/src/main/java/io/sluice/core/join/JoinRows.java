package io.sluice.core.join;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.List;

/** The rows that a join holds of both inputs, under the keys that they share. */
final class JoinRows {
  static final int LEFT = 0;
  static final int RIGHT = 1;

  final KeyTable keys;
  private final JoinSide[] sides;

  JoinRows(Join join) {
    keys = new KeyTable(Keys.fields(join.left(), join.leftKeys()));
    sides =
        new JoinSide[] {
          new JoinSide(join.left(), join.leftKeys(), join.type().padsLeftRows()),
          new JoinSide(join.right(), join.rightKeys(), join.type().padsRightRows())
        };
  }

  static int other(int port) {
    return 1 - port;
  }

  JoinSide side(int port) {
    return sides[port];
  }

  /** Takes a row off its key's list, so that no later row meets it. */
  void unlist(int port, int slot) {
    int key = sides[port].keySlot(slot);
    sides[port].lists.remove(key, slot);
    sides[port].expiries.set(slot, Expiries.NEVER);
    if (sides[LEFT].lists.size(key) == 0 && sides[RIGHT].lists.size(key) == 0) {
      keys.remove(key);
    }
  }

  long earliestExpiry() {
    return Math.min(sides[LEFT].expiries.earliest(), sides[RIGHT].expiries.earliest());
  }

  /** Writes the values of a pair into the buffer's next row. A slot of none gives NULLs. */
  void writePair(int leftSlot, int rightSlot, OutputBuffer buffer) {
    int row = buffer.nextRow();
    Column[] left = sides[LEFT].columns();
    copy(left, leftSlot, buffer, 0, row);
    copy(sides[RIGHT].columns(), rightSlot, buffer, left.length, row);
  }

  void writePadded(int port, int slot, OutputBuffer buffer) {
    writePair(port == LEFT ? slot : SlotPool.NONE, port == RIGHT ? slot : SlotPool.NONE, buffer);
  }

  private static void copy(Column[] source, int slot, OutputBuffer buffer, int offset, int row) {
    for (int i = 0; i < source.length; i++) {
      if (slot == SlotPool.NONE) {
        buffer.column(offset + i).setNull(row);
      } else {
        buffer.column(offset + i).copy(row, source[i], slot);
      }
    }
  }

  /** The values of the first {@code count} of the given pairs. */
  Rows gather(int[] leftSlots, int[] rightSlots, int count) {
    List<Column> columns = new ArrayList<>();
    for (Column column : sides[LEFT].columns()) {
      columns.add(column.gather(leftSlots, count));
    }
    for (Column column : sides[RIGHT].columns()) {
      columns.add(column.gather(rightSlots, count));
    }
    return new Rows(count, columns);
  }

  long bytes() {
    return keys.bytes() + sides[LEFT].bytes() + sides[RIGHT].bytes();
  }

  void write(int shard, StateWriter state) {
    int[] slots = keys.slotsInShard(shard);
    state.writeInt(slots.length);
    for (int key : slots) {
      state.writeValue(keys.box(key));
      sides[LEFT].write(key, state);
      sides[RIGHT].write(key, state);
    }
  }

  void read(StateReader state) {
    for (int left = state.readInt(); left > 0; left--) {
      int key = keys.add(state.readList());
      sides[LEFT].read(key, state);
      sides[RIGHT].read(key, state);
    }
  }
}
