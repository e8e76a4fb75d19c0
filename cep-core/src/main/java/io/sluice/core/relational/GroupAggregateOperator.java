package io.sluice.core.relational;

import io.sluice.core.aggregate.GroupAggregates;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.RepeatFilter;
import io.sluice.core.order.Release;
import io.sluice.core.relational.GroupAggregateSpec.Shape;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotLists;
import io.sluice.core.state.SlotLongs;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/**
 * Runs a {@link GroupAggregateSpec}. A group's previous row is not kept: it is made again just
 * before an update first touches the group.
 */
final class GroupAggregateOperator extends PartitionedOperator {
  private static final int ALL = 0;
  private static final long UNTOUCHED = 0;
  private static final long WAS_EMPTY = 1;
  private static final long HAD_EVENTS = 2;

  private final GroupAggregateSpec spec;
  private final RepeatFilter errors;
  private final GroupAggregates aggregates;
  private final SlotLongs sizes = new SlotLongs();
  private final SlotLongs before = new SlotLongs();
  private final SlotLists touched = new SlotLists();
  private final HeldRows leaving = new HeldRows();
  private final HeldRows entering = new HeldRows();
  private final boolean ordered;
  private final boolean onlyChanges;

  private long time;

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
    errors = new RepeatFilter(context);
    aggregates = GroupAggregates.of(spec.calls(), spec.input(), spec.inputRemovals(), errors);
    ordered = spec.usesTime();
    onlyChanges = spec.shape() == Shape.RELATIONAL && spec.calls().isEmpty();
  }

  @Override
  public void start() {
    if (spec.shape() == Shape.TOTAL) {
      int group = partitions.use(new Column[0], 0);
      aggregates.reserve(group);
      buffer.beginUpdate(Batch.NO_ARRIVAL);
      give(partitions.keys.columns(), group, group, false);
      partitions.remove(group);
      advance(cti());
    }
  }

  @Override
  protected void process(Batch batch, Column[] input, int from, int to) {
    Column[] key = Keys.columns(batch.rows(), spec.keys());
    for (int row = from; row < to; row++) {
      if (touched.size(ALL) == 0 || !batch.continuesUpdate(row)) {
        catchUp(batch.starts()[row]);
        time = ordered ? batch.starts()[row] : Math.max(batch.starts()[row], cti());
        buffer.beginUpdate(batch.arrival(row));
      }
      if (!batch.isRemoval(row)) {
        enter(touch(key, row), input, row);
      } else if (partitions.keys.find(key, row) != SlotPool.NONE) {
        leave(touch(key, row), input, row);
      }
    }
  }

  private void enter(int group, Column[] input, int row) {
    aggregates.add(group, input, row);
    sizes.set(group, sizes.get(group) + 1);
    if (spec.shape() == Shape.PER_EVENT) {
      entering.add(input, row, group);
    }
  }

  /** A group that expired and came back may be asked to remove an event that it never had. */
  private void leave(int group, Column[] input, int row) {
    errors.setRepeating(true);
    if (sizes.get(group) > 0 && aggregates.remove(group, input, row)) {
      sizes.set(group, sizes.get(group) - 1);
    }
    errors.setRepeating(false);
    if (spec.shape() == Shape.PER_EVENT && spec.outputRemovals()) {
      leaving.add(input, row, group);
    }
  }

  private int touch(Column[] key, int row) {
    int group = partitions.use(key, row);
    if (before.get(group) == UNTOUCHED) {
      aggregates.reserve(group);
      boolean hadEvents = sizes.get(group) > 0;
      before.set(group, hadEvents ? HAD_EVENTS : WAS_EMPTY);
      touched.append(ALL, group);
      if (spec.outputRemovals() && !onlyChanges && hasRow(hadEvents)) {
        errors.setRepeating(true);
        give(partitions.keys.columns(), group, group, true);
        errors.setRepeating(false);
      }
    }
    return group;
  }

  private boolean hasRow(boolean hasEvents) {
    return spec.shape() == Shape.PER_GROUP
        || spec.shape() == Shape.TOTAL
        || (spec.shape() == Shape.RELATIONAL && hasEvents);
  }

  @Override
  void complete() {
    if (spec.shape() == Shape.PER_EVENT) {
      giveEvents(leaving, true);
      giveEvents(entering, false);
    } else if (onlyChanges && spec.outputRemovals()) {
      for (int group = touched.first(ALL); group != SlotPool.NONE; group = touched.next(group)) {
        if (before.get(group) == HAD_EVENTS && sizes.get(group) == 0) {
          give(partitions.keys.columns(), group, group, true);
        }
      }
    }
    while (touched.size(ALL) > 0) {
      int group = touched.first(ALL);
      touched.remove(ALL, group);
      if (hasRow(sizes.get(group) > 0) && (!onlyChanges || before.get(group) == WAS_EMPTY)) {
        give(partitions.keys.columns(), group, group, false);
      }
      before.set(group, UNTOUCHED);
      if (sizes.get(group) == 0) {
        partitions.remove(group);
      }
    }
  }

  private void giveEvents(HeldRows events, boolean removal) {
    for (int i = 0; i < events.size(); i++) {
      give(events.columns(i), events.row(i), events.partition(i), removal);
    }
    events.clear();
  }

  private void give(Column[] leading, int leadingRow, int group, boolean removal) {
    buffer.nextRow(leading, leadingRow);
    if (aggregates.results(group, partitions.keys, buffer, leading.length)) {
      buffer.commit(time, removal);
    }
  }

  @Override
  long partitionBytes() {
    int groups = partitions.keys.size();
    return aggregates.bytes(groups) + 3L * Long.BYTES * groups;
  }

  @Override
  public void forget(int group) {
    aggregates.clear(group);
    sizes.set(group, 0);
  }

  @Override
  public void writePartition(int group, StateWriter state) {
    state.writeLong(sizes.get(group));
    aggregates.write(group, state);
  }

  @Override
  public void readPartition(int group, StateReader state) {
    sizes.set(group, state.readLong());
    aggregates.read(group, state);
  }
}
