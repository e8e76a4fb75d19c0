package io.sluice.core.datawindow;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/**
 * Runs a {@link DataWindow.TimeLengthBatch}. A period in which nothing enters or leaves makes it
 * idle.
 */
final class TimeLengthBatchOperator extends BatchOperator {
  private final DataWindow.TimeLengthBatch window;
  private long nextRelease = NO_DEADLINE;

  TimeLengthBatchOperator(
      DataWindowSpec spec,
      DataWindow.TimeLengthBatch window,
      OperatorContext context,
      Receiver output) {
    super(spec, context, output);
    this.window = window;
  }

  @Override
  boolean refuses(Batch batch, Column[] key, int row) {
    return batch.dueAt(row) - batch.starts()[row] >= window.millis();
  }

  @Override
  void arrive(Batch batch, Column[] input, Column[] key, int row) {
    long time = batch.dueAt(row);
    catchUp(time);
    boolean full = collect(input, row, time) == window.size();
    if (full) {
      release(time, batch.arrival(row));
    }
    if (full || nextRelease == NO_DEADLINE) {
      nextRelease = time + window.millis();
    }
  }

  @Override
  protected void catchUp(long time) {
    while (nextRelease != NO_DEADLINE && nextRelease <= time) {
      if (isEmpty()) {
        nextRelease = NO_DEADLINE;
      } else {
        release(nextRelease, Batch.NO_ARRIVAL);
        nextRelease += window.millis();
      }
    }
  }

  @Override
  protected long ownDeadline() {
    return nextRelease;
  }

  @Override
  void writeSchedule(StateWriter state) {
    state.writeLong(nextRelease);
  }

  @Override
  void readSchedule(StateReader state) {
    nextRelease = state.readLong();
  }
}
