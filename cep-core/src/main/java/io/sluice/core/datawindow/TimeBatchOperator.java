package io.sluice.core.datawindow;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/** Runs a {@link DataWindow.TimeBatch}. While it is empty it follows no boundaries. */
final class TimeBatchOperator extends BatchOperator {
  private static final long UNANCHORED = -1;

  private final long millis;

  /** How far the boundaries are after the multiples of the period. */
  private long offset;

  private long nextBoundary = NO_DEADLINE;

  TimeBatchOperator(
      DataWindowSpec spec, DataWindow.TimeBatch window, OperatorContext context, Receiver output) {
    super(spec, context, output);
    millis = window.millis();
    Long reference = window.reference();
    offset = reference == null ? UNANCHORED : Math.floorMod(reference, millis);
  }

  @Override
  boolean refuses(Batch batch, Column[] key, int row) {
    return batch.dueAt(row) - batch.starts()[row] >= millis;
  }

  @Override
  void arrive(Batch batch, Column[] input, Column[] key, int row) {
    long start = batch.dueAt(row);
    catchUp(start);
    if (offset == UNANCHORED) {
      offset = Math.floorMod(start, millis);
    }
    if (isEmpty()) {
      nextBoundary = start - Math.floorMod(start - offset, millis) + millis;
    }
    collect(input, row, start);
  }

  @Override
  protected void catchUp(long time) {
    while (nextBoundary <= time && !isEmpty()) {
      release(nextBoundary, Batch.NO_ARRIVAL);
      nextBoundary = isEmpty() ? NO_DEADLINE : nextBoundary + millis;
    }
  }

  @Override
  protected long ownDeadline() {
    return nextBoundary;
  }

  @Override
  void writeSchedule(StateWriter state) {
    state.writeLong(offset);
    state.writeLong(nextBoundary);
  }

  @Override
  void readSchedule(StateReader state) {
    offset = state.readLong();
    nextBoundary = state.readLong();
  }
}
