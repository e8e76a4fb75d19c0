package io.sluice.core.join;

import io.sluice.core.batch.Column;
import io.sluice.core.keyed.KeyClocks;
import io.sluice.core.keyed.Partitions;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.RowStore;
import io.sluice.core.state.SlotState;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an ASOF JOIN keeps of each key: its latest right event, and the time of its latest left one.
 */
final class AsofKeys implements SlotState {
  /** The start of an event that a key has not had. */
  static final long NEVER = Long.MIN_VALUE;

  private static final long BYTES_PER_KEY = 2 * Long.BYTES;

  final Partitions partitions;
  final KeyClocks leftStarts = new KeyClocks();
  private final KeyClocks rightStarts = new KeyClocks();
  private final RowStore right;

  AsofKeys(Join join, long ttl) {
    partitions =
        new Partitions(new KeyTable(Keys.fields(join.left(), join.leftKeys())), ttl, () -> this);
    right = new RowStore(join.right());
  }

  long rightStart(int slot) {
    return rightStarts.get(slot);
  }

  /** To read by slot, where that has a right event. */
  Column[] right() {
    return right.columns();
  }

  List<@Nullable Object> boxRight(int slot) {
    return right.box(slot);
  }

  void setRight(int slot, Column[] input, int row, long start) {
    clearRight(slot);
    right.set(slot, input, row);
    rightStarts.set(slot, start);
  }

  private void clearRight(int slot) {
    if (rightStart(slot) != NEVER) {
      right.clear(slot);
      rightStarts.clear(slot);
    }
  }

  @Override
  public void clear(int slot) {
    clearRight(slot);
    leftStarts.clear(slot);
  }

  @Override
  public void write(int slot, StateWriter state) {
    state.writeLong(leftStarts.get(slot));
    state.writeLong(rightStart(slot));
    if (rightStart(slot) != NEVER) {
      state.writeValue(boxRight(slot));
    }
  }

  @Override
  public void read(int slot, StateReader state) {
    leftStarts.set(slot, state.readLong());
    long start = state.readLong();
    if (start != NEVER) {
      setRight(slot, right.unbox(state.readList()), 0, start);
    }
  }

  @Override
  public long bytes() {
    return right.bytes() + BYTES_PER_KEY * partitions.keys.size();
  }
}
