package io.sluice.core.datawindow;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.state.RowQueues;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/** Runs a {@link DataWindow.Time}. The mark of each row is the time at which it leaves. */
final class TimeOperator extends DataWindowOperator {
  private static final int ALL = 0;

  private final long millis;
  private final RowQueues held;

  TimeOperator(DataWindowSpec spec, long millis, OperatorContext context, Receiver output) {
    super(spec, context, output);
    this.millis = millis;
    held = new RowQueues(spec.input());
  }

  @Override
  void arrive(Column[] input, Column[] key, int row, long start, long arrival) {
    catchUp(start);
    held.append(ALL, input, row, start + millis);
    buffer.beginUpdate(arrival);
    giveEntering(input, row, start);
  }

  @Override
  protected void catchUp(long time) {
    while (held.size(ALL) > 0 && ownDeadline() <= time) {
      long expiry = ownDeadline();
      buffer.beginUpdate(Batch.NO_ARRIVAL);
      do {
        evictOldest(held, ALL, expiry);
      } while (ownDeadline() == expiry);
    }
  }

  @Override
  protected long ownDeadline() {
    return held.size(ALL) == 0 ? NO_DEADLINE : held.mark(held.first(ALL));
  }

  @Override
  protected long ownBytes() {
    return held.bytes();
  }

  @Override
  protected void write(int shard, StateWriter state) {
    state.writeBoolean(shard == ONLY_SHARD);
    if (shard == ONLY_SHARD) {
      held.write(ALL, state);
    }
  }

  @Override
  protected void read(StateReader state) {
    if (state.readBoolean()) {
      held.read(ALL, state);
    }
  }
}
