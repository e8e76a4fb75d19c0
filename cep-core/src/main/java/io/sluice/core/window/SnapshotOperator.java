package io.sluice.core.window;

import io.sluice.core.aggregate.RollingAggregates;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LateMark;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/** Runs a {@link Window.Snapshot}. */
final class SnapshotOperator extends WindowOperator {
  private final LiveEvents events;
  private final Lifetimes lifetimes;
  private long windowStart = Long.MIN_VALUE;

  SnapshotOperator(WindowSpec spec, OperatorContext context, Receiver output) {
    super(spec, Release.REACHED, context, output);
    events =
        new LiveEvents(WindowContent.of(spec, RollingAggregates.Leaving.IN_ANY_ORDER, context));
    lifetimes = new Lifetimes(events);
  }

  @Override
  protected void process(Batch batch, Column[] input, int from, int to) {
    for (int row = from; row < to; row++) {
      long start = batch.starts()[row];
      catchUp(batch.dueAt(row));
      if (batch.isEndEdge(row)) {
        lifetimes.close(batch, row);
        continue;
      }
      if (batch.isLate(row)) {
        buffer.markLate(new LateMark(Math.max(batch.dueAt(row) - 1, windowStart)));
        if (start < windowStart) {
          lose(batch, row);
        }
      }
      if (batch.end(row) > windowStart) {
        cut(start);
        lifetimes.enter(batch, input, row, isVisible(input, row));
      }
    }
  }

  @Override
  protected void catchUp(long time) {
    while (ownDeadline() != NO_DEADLINE && ownDeadline() <= time) {
      cut(ownDeadline());
      lifetimes.leaveBy(windowStart);
    }
  }

  private void cut(long time) {
    if (time > windowStart) {
      results.begin(windowStart, time);
      events.give(results);
      windowStart = time;
    }
  }

  @Override
  protected void end() {
    lifetimes.closeOpenEdges(cti());
    super.end();
  }

  /** An event may yet start at the CTI and so end a window there, unless one has ended there. */
  @Override
  protected long outputCti() {
    return Math.max(cti() - 1, windowStart);
  }

  @Override
  public long inputCtiFor(long outputCti) {
    return outputCti == NO_DEADLINE ? NO_DEADLINE : outputCti + 1;
  }

  @Override
  protected long ownDeadline() {
    return lifetimes.earliestEnd();
  }

  @Override
  protected long ownBytes() {
    return lifetimes.bytes();
  }

  @Override
  protected void write(int shard, StateWriter state) {
    state.writeLong(windowStart);
    lifetimes.write(event -> shard == 0, state);
  }

  @Override
  protected void read(StateReader state) {
    windowStart = Math.max(windowStart, state.readLong());
    lifetimes.read(state);
  }
}
