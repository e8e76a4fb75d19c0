package io.sluice.core.window;

import io.sluice.core.aggregate.RollingAggregates;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/** Runs a {@link Window.Count}. It holds only the events of the next window. */
final class CountOperator extends WindowOperator {
  private final Window.Count window;
  private final LiveEvents events;
  private long untilClose;

  CountOperator(WindowSpec spec, Window.Count window, OperatorContext context, Receiver output) {
    super(spec, Release.REACHED, context, output);
    this.window = window;
    events =
        new LiveEvents(WindowContent.of(spec, RollingAggregates.Leaving.OLDEST_FIRST, context));
    untilClose = window.size() + Math.floorMod(-window.size(), window.every());
  }

  @Override
  protected boolean judgesLateEvents() {
    return false;
  }

  @Override
  protected void process(Batch batch, Column[] input, int from, int to) {
    for (int row = from; row < to; row++) {
      if (batch.isEndEdge(row)) {
        continue;
      }
      long start = batch.starts()[row];
      events.enter(start, input, row, isVisible(input, row));
      if (--untilClose == 0) {
        results.begin(events.start(events.oldest()), start + 1);
        events.give(results);
        untilClose = window.every();
      }
      while (events.size() > 0 && events.size() + untilClose > window.size()) {
        events.leave(events.oldest());
      }
    }
  }

  @Override
  protected long ownBytes() {
    return events.bytes();
  }

  @Override
  protected void write(int shard, StateWriter state) {
    state.writeBoolean(shard == 0);
    if (shard == 0) {
      state.writeLong(untilClose);
      events.write(shard, state);
    }
  }

  @Override
  protected void read(StateReader state) {
    if (state.readBoolean()) {
      untilClose = state.readLong();
      events.read(state);
    }
  }
}
