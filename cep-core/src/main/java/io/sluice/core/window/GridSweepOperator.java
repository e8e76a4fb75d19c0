package io.sluice.core.window;

import static java.util.Objects.requireNonNull;

import io.sluice.core.aggregate.RollingAggregates;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/**
 * Fixed windows over events of any lifetime. An event enters before its first window closes and
 * leaves after its last, so it costs the same however many it is in.
 */
final class GridSweepOperator extends WindowOperator {
  private final WindowSpec spec;
  private final Grid grid;
  private final OperatorContext context;
  private final LiveEvents events;
  private final Lifetimes lifetimes;

  /** How long after its end a window that gives its events still gives a late one. */
  private final long reach;

  /** The next window to close, and its end, while there are events. */
  private long window = Long.MIN_VALUE;

  private long windowEnd;

  GridSweepOperator(
      WindowSpec spec, Grid grid, long reach, OperatorContext context, Receiver output) {
    super(spec, Release.REACHED, context, output);

    this.spec = spec;
    this.grid = grid;
    this.reach = reach;
    this.context = context;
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
      } else if (isVisible(input, row)
          && (!batch.isLate(row) || isInOpenWindow(batch, input, row))) {
        if (events.size() == 0) {
          moveTo(grid.firstEndingAfter(batch.dueAt(row)));
        }
        if (batch.end(row) != Batch.OPEN && batch.end(row) > start + 1) {
          checkWindowsPerEvent(grid.lastStartingBy(batch.end(row) - 1) - window + 1, spec, context);
        }
        lifetimes.enter(batch, input, row, true);
      }
    }
  }

  /** Gives the late event in the closed windows within reach, and reports it if it is in others. */
  private boolean isInOpenWindow(Batch batch, Column[] input, int row) {
    long first = grid.firstEndingAfter(batch.starts()[row]);
    long reached = grid.firstEndingAfter(batch.dueAt(row) - reach);
    long open = grid.firstEndingAfter(batch.dueAt(row));
    if (first < reached && grid.start(first) < batch.end(row)) {
      lose(batch, row);
    }
    buffer.markLate(requireNonNull(batch.lateMark(row)));
    for (long closed = Math.max(first, reached);
        closed < open && grid.start(closed) < batch.end(row);
        closed++) {
      if (grid.exists(closed)) {
        results.begin(grid.start(closed), grid.end(closed));
        results.giveEvent(input, row);
      }
    }
    return grid.start(open) < batch.end(row);
  }

  @Override
  protected void catchUp(long time) {
    while (events.size() > 0 && windowEnd <= time) {
      lifetimes.leaveBy(grid.start(window));
      if (events.size() > 0 && grid.exists(window)) {
        // For an open edge, this is the first that is known of how many windows it is in.
        checkWindowsPerEvent(
            window - grid.firstEndingAfter(events.start(events.oldest())) + 1, spec, context);
        results.begin(grid.start(window), windowEnd);
        events.give(results);
      }
      moveTo(window + 1);
      lifetimes.leaveBy(grid.start(window));
    }
  }

  private void moveTo(long next) {
    window = next;
    windowEnd = grid.end(next);
  }

  @Override
  protected void end() {
    lifetimes.closeOpenEdges(cti());
    super.end();
  }

  @Override
  protected long ownDeadline() {
    return events.size() == 0 ? NO_DEADLINE : windowEnd;
  }

  @Override
  public long closingDeadline() {
    return events.size() > 0 && lifetimes.areOnlyOpenFrom(grid.start(window))
        ? releaseDeadline()
        : deadline();
  }

  @Override
  protected long ownBytes() {
    return lifetimes.bytes();
  }

  @Override
  protected void write(int shard, StateWriter state) {
    state.writeLong(window);
    lifetimes.write(event -> events.shard(event) == shard, state);
  }

  @Override
  protected void read(StateReader state) {
    long saved = state.readLong();
    if (saved > window) {
      moveTo(saved);
    }
    lifetimes.read(state);
  }
}
