package io.sluice.core.datawindow;

import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.state.RowQueues;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/** A window that collects events, and lets them enter together as the batch before them leaves. */
abstract class BatchOperator extends DataWindowOperator {
  private final RowQueues held;

  /** The two queues swap their roles at each release. */
  private int collecting = 0;

  private int released = 1;

  BatchOperator(DataWindowSpec spec, OperatorContext context, Receiver output) {
    super(spec, context, output);
    held = new RowQueues(spec.input());
  }

  /** Adds an event to the next batch, and returns that batch's size. */
  final int collect(Column[] input, int row, long start) {
    held.append(collecting, input, row, start);
    return held.size(collecting);
  }

  final void release(long time, long arrival) {
    buffer.beginUpdate(arrival);
    while (held.size(released) > 0) {
      evictOldest(held, released, time);
    }
    for (int slot = held.first(collecting); slot != SlotPool.NONE; slot = held.next(slot)) {
      giveEntering(held.columns(), slot, time);
    }
    int emptied = released;
    released = collecting;
    collecting = emptied;
  }

  final boolean isEmpty() {
    return held.size(collecting) == 0 && held.size(released) == 0;
  }

  @Override
  protected final long ownBytes() {
    return held.bytes();
  }

  /** Saves what decides when a batch is released. */
  void writeSchedule(StateWriter state) {}

  void readSchedule(StateReader state) {}

  @Override
  protected final void write(int shard, StateWriter state) {
    state.writeBoolean(shard == ONLY_SHARD);
    if (shard == ONLY_SHARD) {
      held.write(released, state);
      held.write(collecting, state);
      writeSchedule(state);
    }
  }

  @Override
  protected final void read(StateReader state) {
    if (state.readBoolean()) {
      held.read(released, state);
      held.read(collecting, state);
      readSchedule(state);
    }
  }
}
