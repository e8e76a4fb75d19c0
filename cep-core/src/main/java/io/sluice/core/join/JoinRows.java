package io.sluice.core.join;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.LingeringKeys;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The rows that a join holds of both inputs, under the keys that they share. */
final class JoinRows {
  static final int LEFT = 0;
  static final int RIGHT = 1;

  final KeyTable keys;
  private final LingeringKeys lingering;
  private final JoinSide[] sides;

  JoinRows(Join join) {
    keys = new KeyTable(Keys.fields(join.left(), join.leftKeys()));
    lingering = new LingeringKeys(keys);
    boolean padsLeft = join.type().padsLeftRows();
    boolean padsRight = join.type().padsRightRows();
    sides =
        new JoinSide[] {
          new JoinSide(join.left(), join.leftKeys(), keys, padsLeft, padsRight),
          new JoinSide(join.right(), join.rightKeys(), keys, padsRight, padsLeft)
        };
  }

  static int other(int port) {
    return 1 - port;
  }

  JoinSide side(int port) {
    return sides[port];
  }

  /** The slot of each row's key, which is valid until the next {@link #sweep}. */
  int[] keySlots(SideInput input) {
    int[] slots = new int[input.batch.size()];
    keys.addAll(input.key, 0, slots.length, slots);
    lingering.note(slots, slots.length);
    return slots;
  }

  int keySlot(SideInput input, int row) {
    int slot = keys.add(input.key, row);
    lingering.note(slot);
    return slot;
  }

  /** Lets go of keys that have no rows. All dropped rows must have been freed. */
  void sweep() {
    lingering.sweep((long) sides[LEFT].size() + sides[RIGHT].size(), this::isIdle, key -> {});
  }

  long earliestExpiry() {
    return Math.min(sides[LEFT].expiries.earliest(), sides[RIGHT].expiries.earliest());
  }

  /** The values of the first {@code count} of the given pairs. */
  Rows gather(int[] leftSlots, int[] rightSlots, int count) {
    List<Column> columns = new ArrayList<>(sides[LEFT].values.gather(leftSlots, count));
    columns.addAll(sides[RIGHT].values.gather(rightSlots, count));
    return new Rows(count, columns);
  }

  long bytes() {
    return keys.bytes() + sides[LEFT].bytes() + sides[RIGHT].bytes();
  }

  void write(int shard, StateWriter state) {
    int[] slots = Arrays.stream(keys.slotsInShard(shard)).filter(key -> !isIdle(key)).toArray();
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
      lingering.note(key);
      sides[LEFT].read(key, state);
      sides[RIGHT].read(key, state);
    }
  }

  private boolean isIdle(int key) {
    return sides[LEFT].lists.size(key) == 0 && sides[RIGHT].lists.size(key) == 0;
  }
}
