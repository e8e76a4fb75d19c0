package io.sluice.core.over;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.Aggregates;
import io.sluice.core.aggregate.RollingAggregates;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.spi.Field;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.RowQueues;
import io.sluice.core.state.SlotLongs;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.SlotState;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;

/**
 * The aggregates over one frame. An event's position is its start in a RANGE, and otherwise its
 * number in its partition. It waits until the frame's end reaches it, and is then a part of the
 * partition's aggregates until the frame's start has passed it.
 */
final class FrameColumns implements OverColumns, SlotState {
  private final OverFrame frame;
  private final int firstColumn;
  private final KeyTable keys;
  private final SlotLongs rowCounts = new SlotLongs();
  private final RowQueues waiting;

  /** Of these two, an unbounded frame uses the first, which keeps nothing for each event. */
  private final Aggregates totals;

  private final RollingAggregates rolling;
  private final SlotLongs partPositions = new SlotLongs();

  FrameColumns(
      OverFrame frame,
      List<AggregateCall> calls,
      List<Field> input,
      int firstColumn,
      KeyTable keys,
      OperatorContext context) {
    this.frame = frame;
    this.firstColumn = firstColumn;
    this.keys = keys;
    waiting = new RowQueues(input);
    totals = new Aggregates(isUnbounded() ? calls : List.of(), input, context);
    rolling =
        new RollingAggregates(
            isUnbounded() ? List.of() : calls,
            input,
            RollingAggregates.Leaving.OLDEST_FIRST,
            context);
  }

  private boolean isUnbounded() {
    return frame.from() == OverFrame.UNBOUNDED;
  }

  @Override
  public void announce(int partition, Column[] input, int row, long start) {
    if (frame.range()) {
      take(partition, input, row, start);
    }
  }

  @Override
  public boolean give(int partition, Column[] input, int row, long start, OutputBuffer output) {
    if (!frame.range()) {
      long number = rowCounts.get(partition);
      rowCounts.set(partition, number + 1);
      take(partition, input, row, number);
    }
    int next = output.nextRow();
    return (isUnbounded() ? totals : rolling)
        .results(partition, keys, output.columns(), firstColumn, next);
  }

  private void take(int partition, Column[] input, int row, long position) {
    totals.reserve(partition);
    rolling.reserve(partition);
    if (frame.to() == 0) {
      enter(partition, input, row, position);
    } else {
      waiting.append(partition, input, row, position);
      for (int slot = waiting.first(partition);
          position - waiting.mark(slot) >= frame.to();
          slot = waiting.first(partition)) {
        enterWaiting(partition, slot);
      }
    }
    while (!rolling.isEmpty(partition)
        && position - partPositions.get(rolling.oldest(partition)) > frame.from()) {
      rolling.removePart(rolling.oldest(partition));
    }
  }

  private void enterWaiting(int partition, int slot) {
    enter(partition, waiting.columns(), slot, waiting.mark(slot));
    waiting.remove(partition, slot);
  }

  private void enter(int partition, Column[] input, int row, long position) {
    if (isUnbounded()) {
      totals.add(partition, input, row);
    } else {
      partPositions.set(rolling.addPart(partition, input, row), position);
    }
  }

  @Override
  public int events(int partition) {
    return waiting.size(partition) + rolling.size(partition);
  }

  @Override
  public SlotState state() {
    return this;
  }

  @Override
  public long bytes() {
    return waiting.bytes() + totals.bytes(keys.size()) + rolling.bytes(keys.size());
  }

  @Override
  public void clear(int partition) {
    rowCounts.set(partition, 0);
    waiting.clear(partition);
    totals.clear(partition);
    rolling.clear(partition);
  }

  /**
   * A frame's events are saved as rows if they are not yet in the aggregates, and else as parts.
   */
  @Override
  public void write(int partition, StateWriter state) {
    state.writeLong(rowCounts.get(partition));
    waiting.write(partition, state);
    totals.write(partition, state);
    state.writeInt(rolling.size(partition));
    for (int part = rolling.oldest(partition); part != SlotPool.NONE; part = rolling.next(part)) {
      rolling.writePart(part, state);
      state.writeLong(partPositions.get(part));
    }
  }

  @Override
  public void read(int partition, StateReader state) {
    rowCounts.set(partition, state.readLong());
    waiting.read(partition, state);
    totals.read(partition, state);
    for (int left = state.readInt(); left > 0; left--) {
      partPositions.set(rolling.readPart(partition, state), state.readLong());
    }
    // A SlidingFrameOperator saves rows that the frame's end has reached.
    while (frame.to() == 0 && waiting.size(partition) > 0) {
      enterWaiting(partition, waiting.first(partition));
    }
  }
}
