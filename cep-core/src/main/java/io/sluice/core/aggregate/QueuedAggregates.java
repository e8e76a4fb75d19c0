package io.sluice.core.aggregate;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.Field;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;

/** Keeps a part for each event, where the event that leaves a group is always its oldest. */
public final class QueuedAggregates extends GroupAggregates {
  private final RollingAggregates rolling;

  public QueuedAggregates(List<AggregateCall> calls, List<Field> input, OperatorContext context) {
    super(calls.size(), context);
    rolling = new RollingAggregates(calls, input, RollingAggregates.Leaving.OLDEST_FIRST, context);
  }

  public RollingAggregates parts() {
    return rolling;
  }

  @Override
  public void reserve(int group) {
    rolling.reserve(group);
  }

  @Override
  public void add(int group, Column[] input, int row) {
    rolling.add(group, input, row);
  }

  @Override
  public boolean remove(int group, Column[] input, int row) {
    rolling.remove(rolling.oldest(group));
    return true;
  }

  @Override
  public void clear(int group) {
    while (!rolling.isEmpty(group)) {
      rolling.remove(rolling.oldest(group));
    }
  }

  @Override
  void result(int call, int group, ColumnBuilder target, int row) {
    rolling.result(call, group, target, row);
  }

  @Override
  public long bytes(int groupsInUse) {
    return rolling.bytes(groupsInUse);
  }

  /** As {@link MemberAggregates} does, with no values by which to know the events. */
  @Override
  public void write(int group, StateWriter state) {
    state.writeInt(rolling.size(group));
    for (int part = rolling.oldest(group); part != SlotPool.NONE; part = rolling.next(part)) {
      state.writeValue(null);
      rolling.write(part, state);
    }
  }

  @Override
  public void read(int group, StateReader state) {
    reserve(group);
    for (int left = state.readInt(); left > 0; left--) {
      state.readValue();
      rolling.read(group, state);
    }
  }
}
