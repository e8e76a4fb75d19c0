package io.sluice.core.window;

import io.sluice.core.operator.OperatorContext;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.function.Supplier;

/**
 * Panes that all leave together, as in tumbling and cumulating windows, so one table holds them.
 */
final class MergedPanes implements JoinedPanes {
  private final GroupTable none;
  private final Supplier<GroupTable> newTable;
  private GroupTable total;
  private long lastWindow = Long.MIN_VALUE;

  MergedPanes(WindowAggregateSpec spec, OperatorContext context) {
    newTable = () -> new GroupTable(spec, context);
    none = newTable.get();
    total = none;
  }

  @Override
  public void add(GroupTable pane, long paneLastWindow) {
    if (isEmpty()) {
      total = pane;
    } else {
      total.merge(pane);
    }
    lastWindow = paneLastWindow;
  }

  @Override
  public void give(WindowOutput output) {
    total.give(output);
  }

  @Override
  public void dropThrough(long window) {
    if (window >= lastWindow) {
      total = none;
    }
  }

  @Override
  public boolean isEmpty() {
    return total.keys.size() == 0;
  }

  @Override
  public long bytes() {
    return total.bytes();
  }

  @Override
  public void write(int shard, StateWriter state) {
    for (int group : total.keys.slotsInShard(shard)) {
      state.writeBoolean(true);
      state.writeLong(lastWindow);
      state.writeValue(total.keys.box(group));
      total.aggregates.write(group, state);
    }
    state.writeBoolean(false);
  }

  @Override
  public void read(StateReader state) {
    if (isEmpty()) {
      total = newTable.get();
    }
    while (state.readBoolean()) {
      lastWindow = state.readLong();
      total.readGroup(state);
    }
  }
}
