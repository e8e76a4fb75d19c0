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
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/** Runs a {@link GroupAggregateSpec}. */
final class GroupAggregateOperator extends PartitionedOperator {
  private final GroupAggregateSpec spec;
  private final Groups groups;
  private final GroupUpdates updates;
  private final boolean ordered;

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
    RepeatFilter errors = new RepeatFilter(context);
    groups =
        new Groups(
            partitions.keys,
            GroupAggregates.of(spec.calls(), spec.input(), spec.inputRemovals(), errors),
            errors);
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
  protected void process(Batch batch, Column[] input, int from, int to) {
    Column[] key = Keys.columns(batch.rows(), spec.keys());
    long[] starts = batch.starts();
    for (int row = from; row < to; row++) {
      if (!updates.isUnderWay() || !batch.continuesUpdate(row)) {
        catchUp(starts[row]);
        updates.begin(ordered ? starts[row] : Math.max(starts[row], cti()), batch.arrival(row));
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
  void complete() {
    updates.complete();
  }

  @Override
  long partitionBytes() {
    return groups.bytes();
  }

  @Override
  public void forget(int group) {
    groups.clear(group);
  }

  @Override
  public void writePartition(int group, StateWriter state) {
    groups.write(group, state);
  }

  @Override
  public void readPartition(int group, StateReader state) {
    groups.read(group, state);
  }
}
