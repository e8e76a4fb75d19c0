package io.sluice.core.grouping;

import static java.util.Objects.requireNonNull;

import io.sluice.core.aggregate.Aggregates;
import io.sluice.core.aggregate.GroupAggregates;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.grouping.GroupAggregateSpec.Shape;
import io.sluice.core.keyed.PartitionedOperator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.RepeatFilter;
import io.sluice.core.order.Release;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.SlotState;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import org.jspecify.annotations.Nullable;

/** Runs a {@link GroupAggregateSpec}. */
final class GroupAggregateOperator extends PartitionedOperator implements GroupCache {
  /** Fewer events are not worth a batch of their own. */
  private static final int FEWEST_BY_COLUMN = 8;

  final Groups groups;

  private final GroupAggregateSpec spec;

  private final GroupUpdates updates;
  private final @Nullable RunningColumns running;
  private final boolean ordered;
  private final OperatorContext context;
  private @Nullable GroupEviction eviction;

  GroupAggregateOperator(GroupAggregateSpec spec, OperatorContext context, Receiver output) {
    super(
        spec.usesTime() ? Release.REACHED : Release.AT_ONCE,
        spec.input(),
        spec.keys(),
        spec.ttl(),
        spec.outputFields(),
        context,
        output);
    this.spec = spec;
    this.context = context;
    RepeatFilter errors = new RepeatFilter(context);
    GroupAggregates aggregates =
        GroupAggregates.of(spec.calls(), spec.input(), spec.inputRemovals(), errors);
    groups = new Groups(spec, partitions.keys, aggregates, errors);
    running =
        RunningColumns.suits(spec) && aggregates instanceof Aggregates plain
            ? new RunningColumns(spec, groups, plain, context)
            : null;
    updates = new GroupUpdates(spec, groups, buffer, partitions::remove);
    ordered = spec.usesTime();
  }

  @Override
  public void start() {
    if (spec.shape() == Shape.TOTAL) {
      updates.start(partitions.use(new Column[0], 0));
      advance(cti());
    }
  }

  @Override
  public GroupAggregateSpec spec() {
    return spec;
  }

  @Override
  public void evictTo(GroupStore store) {
    eviction = new GroupEviction(store, partitions, groups);
  }

  @Override
  public void shrinkTo(long bytes) {
    if (!updates.isUnderWay()) {
      requireNonNull(eviction).shrinkTo(bytes);
    }
  }

  @Override
  public void evictIdle(long bytes) {
    if (!updates.isUnderWay()) {
      requireNonNull(eviction).evictIdle(bytes);
    }
  }

  @Override
  public void expire() {
    requireNonNull(eviction).expire();
  }

  @Override
  protected boolean judgesLateEvents() {
    return ordered;
  }

  @Override
  protected void process(Batch batch, Column[] input, int from, int to) {
    groups.useTimes(timesOf(batch));
    int first = from;
    if (eviction != null) {
      Column[] key = Keys.columns(batch.rows(), spec.keys());
      for (int row = from; row < to; row++) {
        if (!eviction.load(key, row, batch.isRemoval(row))) {
          processLoaded(batch, input, first, row);
          leaveOut(batch, row);
          first = row + 1;
        }
      }
    }
    processLoaded(batch, input, first, to);
  }

  private long @Nullable [] timesOf(Batch batch) {
    if (spec.timeColumn() != GroupAggregateSpec.NO_TIME) {
      return ((LongColumn) batch.column(spec.timeColumn())).values();
    }
    return ordered ? batch.starts() : null;
  }

  private void leaveOut(Batch batch, int row) {
    if (!batch.continuesUpdate(row)) {
      complete();
    }
    if (!batch.isRemoval(row)) {
      context.late(
          "its group is older than the view's RETAIN",
          () -> batch.rows().box(row, spec.input()).toString());
    }
  }

  private void processLoaded(Batch batch, Column[] input, int from, int to) {
    if (running != null
        && batch.late() == null
        && to - from >= FEWEST_BY_COLUMN
        && isEachAnUpdate(batch, from, to)) {
      complete();
      for (int first = from; first < to; first += RunningColumns.MOST_EVENTS) {
        int end = Math.min(to, first + RunningColumns.MOST_EVENTS);
        Batch rows = running.enter(batch, input, first, end, ordered ? Long.MIN_VALUE : cti());
        if (rows.size() > 0) {
          buffer.give(rows);
        }
      }
    } else {
      processByRow(batch, input, from, to);
    }
  }

  private static boolean isEachAnUpdate(Batch batch, int from, int to) {
    for (int row = from; batch.continuations() != null && row < to; row++) {
      if (batch.continuesUpdate(row)) {
        return false;
      }
    }
    return to < batch.size() ? !batch.continuesUpdate(to) : !batch.endsMidUpdate();
  }

  private void processByRow(Batch batch, Column[] input, int from, int to) {
    Column[] key = Keys.columns(batch.rows(), spec.keys());
    for (int row = from; row < to; row++) {
      if (!updates.isUnderWay() || !batch.continuesUpdate(row)) {
        long time = batch.dueAt(row);
        catchUp(time);
        updates.begin(ordered ? time : Math.max(time, cti()), batch.arrival(row));
      }
      if (batch.isRemoval(row)) {
        leave(key, input, row);
      } else {
        updates.enter(partitions.use(key, row), input, row);
      }
    }
  }

  private void leave(Column[] key, Column[] input, int row) {
    int group = partitions.keys.find(key, row);
    if (group != SlotPool.NONE) {
      updates.leave(partitions.use(group), input, row);
    }
  }

  @Override
  protected void complete() {
    updates.complete();
  }

  @Override
  protected SlotState state() {
    return groups;
  }

  @Override
  protected void write(int shard, StateWriter state) {
    super.write(shard, state);
    groups.given.write(shard, state);
  }

  @Override
  protected void read(StateReader state) {
    super.read(state);
    groups.given.read(state);
  }
}
