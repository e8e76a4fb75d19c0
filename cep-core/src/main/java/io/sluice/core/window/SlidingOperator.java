package io.sluice.core.window;

import io.sluice.core.aggregate.RollingAggregates;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/** Runs a {@link Window.Sliding}. */
final class SlidingOperator extends WindowOperator {
  private final long size;
  private final int trigger;
  private final LiveEvents events;

  /** The start of the latest events, and how many of them still wait for their window. */
  private long current = Long.MIN_VALUE;

  private long triggers;

  SlidingOperator(
      WindowSpec spec, Window.Sliding window, OperatorContext context, Receiver output) {
    super(spec, Release.PASSED, context, output);
    size = window.size();
    trigger = window.trigger();
    events =
        new LiveEvents(WindowContent.of(spec, RollingAggregates.Leaving.IN_ANY_ORDER, context));
  }

  @Override
  protected void process(Batch batch, Column[] input, int from, int to) {
    for (int row = from; row < to; row++) {
      if (batch.isEndEdge(row)) {
        continue;
      }
      if (batch.isLate(row)) {
        takeLate(batch, input, row);
        continue;
      }
      if (batch.starts()[row] != current) {
        catchUp(batch.starts()[row]);
        current = batch.starts()[row];
      }
      if (trigger == Window.Sliding.EVERY_EVENT || isTrue(input[trigger], row)) {
        triggers++;
      }
      if (isVisible(input, row)) {
        events.enter(current, input, row, true);
      }
    }
  }

  /** Its own window has closed, but it counts in later ones. */
  private void takeLate(Batch batch, Column[] input, int row) {
    catchUp(batch.dueAt(row));
    lose(batch, row);
    if (batch.starts()[row] + size >= batch.dueAt(row) && isVisible(input, row)) {
      events.enter(batch.starts()[row], input, row, true);
    }
  }

  @Override
  protected void catchUp(long time) {
    for (; triggers > 0; triggers--) {
      results.begin(current - size, current, current);
      events.give(results);
    }
    while (events.size() > 0 && ownDeadline() <= time) {
      events.leave(events.oldest());
    }
  }

  @Override
  protected long ownDeadline() {
    return events.size() == 0 ? NO_DEADLINE : events.start(events.oldest()) + size + 1;
  }

  @Override
  protected long ownBytes() {
    return events.bytes();
  }

  @Override
  protected void write(int shard, StateWriter state) {
    events.write(shard, state);
  }

  @Override
  protected void read(StateReader state) {
    events.read(state);
  }
}
