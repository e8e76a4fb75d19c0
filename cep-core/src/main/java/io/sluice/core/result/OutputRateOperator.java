package io.sluice.core.result;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.order.TimedOperator;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;

/**
 * Runs an {@link OutputRateSpec}: it cuts the periods, and leaves their rows to a {@link
 * PeriodOutput}. The periods are those of all keys, so its state is in one shard.
 */
final class OutputRateOperator extends TimedOperator {
  private final OutputRateSpec spec;
  private final OperatorContext context;
  private final PeriodOutput rows;
  private long clock = Long.MIN_VALUE;

  /** NO_DEADLINE before the first row, and where events are counted. */
  private long periodEnd = NO_DEADLINE;

  private long entered;
  private long left;
  private boolean inUpdate;

  OutputRateOperator(OutputRateSpec spec, OperatorContext context, Receiver output) {
    super(
        spec.input().removals() ? Release.AT_ONCE : Release.REACHED,
        spec.input().fields(),
        List.of(),
        spec.input().fields(),
        context,
        output);
    this.spec = spec;
    this.context = context;
    if (spec.mode() == OutputRateSpec.Mode.FIRST) {
      rows = new FirstOutput(spec, this::give);
    } else if (spec.mode() == OutputRateSpec.Mode.SNAPSHOT && !spec.input().ofGroups()) {
      rows = new SnapshotOutput(spec.input(), this::give);
    } else {
      rows = new HeldOutput(spec, this::give);
    }
  }

  @Override
  protected void process(Batch batch, Column[] input, int from, int to) {
    for (int row = from; row < to; row++) {
      if (batch.isEndEdge(row)) {
        continue;
      }
      if (!inUpdate || !batch.continuesUpdate(row)) {
        beginUpdate(batch.starts()[row], batch.arrival(row) == Batch.NO_ARRIVAL);
      }
      boolean removal = batch.isRemoval(row);
      if (!spec.input().ofGroups()) {
        count(removal);
      }
      List<?> values = batch.rows().box(row, spec.input().fields());
      if (spec.input().admits(values)) {
        rows.take(values, removal, clock);
      }
    }
  }

  private void beginUpdate(long time, boolean byClock) {
    // What leaves a data window just as a period ends belongs to that period.
    catchUp(byClock && time != Long.MIN_VALUE ? time - 1 : time);
    clock = Math.max(clock, time);

    if (spec.input().ofGroups()) {
      count(byClock);
    }
    inUpdate = true;
    buffer.beginUpdate();
    rows.beginUpdate(clock);
  }

  private void completeUpdate() {
    if (!inUpdate) {
      return;
    }
    inUpdate = false;
    if (spec.mode() == OutputRateSpec.Mode.FIRST && rows.isEmpty()) {
      // Nothing counts until a row has been given.
      entered = 0;
      left = 0;
    } else if (!spec.countsEvents()) {
      periodEnd = periodEnd == NO_DEADLINE ? clock + spec.amount() : periodEnd;
    } else if (Math.max(entered, left) >= spec.amount()) {
      endPeriod();
    }
  }

  private void count(boolean leaving) {
    if (leaving) {
      left++;
    } else {
      entered++;
    }
  }

  @Override
  protected void catchUp(long time) {
    completeUpdate();
    while (periodEnd <= time && periodEnd != NO_DEADLINE) {
      clock = periodEnd;
      endPeriod();
      periodEnd += (1 + skipPeriods(time)) * spec.amount();
    }
    clock = Math.max(clock, time);
    rows.expire(clock);
  }

  /**
   * How many periods to pass over between the one that has just ended and a time. Too many repeats
   * do not fail the query, since it would meet the same jump at every restart.
   */
  private long skipPeriods(long time) {
    long periods = (time - periodEnd) / spec.amount();
    if (rows.isEmpty()) {
      return periods;
    }
    long limit = context.maxWindowsPerEvent();
    if (periods <= limit
        || (Math.min(time, rows.repeatsUntil()) - periodEnd) / spec.amount() <= limit) {
      return 0;
    }
    context.rowError(
        "OUTPUT repeats its rows only for the last period of a jump in time, as that has more than %d (--max-windows-per-event)"
            .formatted(limit),
        () -> periods + " periods");
    return periods - 1;
  }

  private void endPeriod() {
    entered = 0;
    left = 0;
    buffer.beginUpdate();
    rows.endPeriod(clock);
  }

  private void give(List<?> row, boolean removal) {
    if (spec.gives(removal)) {
      int next = buffer.nextRow();
      for (int column = 0; column < row.size(); column++) {
        buffer.column(column).set(next, row.get(column));
      }
      buffer.commit(clock, removal);
    }
  }

  private boolean hasOpenPeriod() {
    return entered + left > 0 && !rows.isEmpty();
  }

  @Override
  protected void end() {
    completeUpdate();
    if (hasOpenPeriod()) {
      clock = spec.countsEvents() ? clock : periodEnd;
      endPeriod();
    }
  }

  @Override
  protected long ownDeadline() {
    return Math.min(rows.isEmpty() ? NO_DEADLINE : periodEnd, rows.deadline());
  }

  /** Rows that are only repeated would never end. */
  @Override
  public long closingDeadline() {
    return Math.min(hasOpenPeriod() ? periodEnd : NO_DEADLINE, releaseDeadline());
  }

  @Override
  protected long ownBytes() {
    return rows.bytes();
  }

  @Override
  protected void write(int shard, StateWriter state) {
    state.writeBoolean(shard == 0);
    if (shard == 0) {
      state.writeLong(clock);
      state.writeLong(periodEnd);
      state.writeLong(entered);
      state.writeLong(left);
      rows.write(state);
    }
  }

  @Override
  protected void read(StateReader state) {
    if (state.readBoolean()) {
      clock = state.readLong();
      periodEnd = state.readLong();
      entered = state.readLong();
      left = state.readLong();
      rows.read(state);
    }
  }
}
