package io.sluice.core.join;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.state.Expiries;
import io.sluice.core.state.MovingExpiries;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import org.jspecify.annotations.Nullable;

/**
 * The present rows of a join's right input, by key, for left rows that read them and are not kept.
 * The slot of a row that has left can be read until {@link #freeDropped}.
 */
public final class HeldTable {
  /** The slot of a row of NULLs, which also ends the rows of a key. */
  public static final int NO_ROW = KeyLists.END;

  private final JoinRows rows;
  private final JoinSide side;
  private final EqualRows equalRows;

  /** For each port, the batch whose keys have last been looked up. */
  private final @Nullable SideInput[] inputs = new SideInput[2];

  public HeldTable(Join join) {
    rows = new JoinRows(join, unused -> new MovingExpiries(), unused -> new MovingExpiries());
    side = rows.side(JoinRows.RIGHT);
    equalRows = new EqualRows(side, rows.keys);
  }

  /**
   * Takes a range of insertions and removals. The removal of a row that is not there is skipped.
   */
  public void apply(Batch changes, int from, int to) {
    SideInput input = inputOf(JoinRows.RIGHT, changes);
    for (int row = from; row < to; row++) {
      if (!input.joins(row) || changes.isEndEdge(row)) {
        continue;
      }
      int key = rows.keySlot(input, row);
      if (changes.isRemoval(row)) {
        remove(equalRows.find(input.stored, row, key));
      } else {
        int slot = side.add(key, side.lists.last(key), input.stored, row, changes.starts()[row]);
        side.expiries.set(slot, Expiries.NEVER);
        equalRows.add(slot);
      }
    }
  }

  /** The oldest row with the key of a left row. Those of a batch are named in ascending order. */
  public int first(Batch left, int row) {
    return side.lists.first(rows.keySlot(inputOf(JoinRows.LEFT, left), row));
  }

  public int next(int slot) {
    return side.lists.next(slot);
  }

  public Rows gather(int[] slots, int count) {
    return side.values.gather(slots, count);
  }

  /** Lets go of the rows that have left, and of keys that have no rows. */
  public void freeDropped() {
    inputs[JoinRows.LEFT] = null;
    inputs[JoinRows.RIGHT] = null;
    side.freeDropped();
    rows.sweep();
  }

  public long bytes() {
    return rows.bytes() + equalRows.bytes();
  }

  public void write(int shard, StateWriter state) {
    rows.write(shard, state);
  }

  public void read(StateReader state) {
    rows.read(state);
  }

  private void remove(int slot) {
    if (slot != SlotPool.NONE) {
      equalRows.remove(slot);
      side.drop(slot);
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private SideInput inputOf(int port, Batch batch) {
    SideInput input = inputs[port];
    if (input == null || input.batch != batch) {
      input = new SideInput(port, batch, rows.side(port));
      inputs[port] = input;
    }
    return input;
  }
}
