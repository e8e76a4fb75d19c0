package io.sluice.core.window;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.RollingAggregates;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotLists;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/** A moving window's events as aggregates by key. A group is there while it has a part. */
final class RollingGroups implements WindowContent {
  private static final int ALL = 0;

  private final int[] keyColumns;
  private final Column[] key;
  private final KeyTable keys;
  private final RollingAggregates aggregates;
  private final boolean dependsOnOrder;
  private final SlotLists live = new SlotLists();

  RollingGroups(
      WindowAggregateSpec spec, RollingAggregates.Leaving leaving, OperatorContext context) {
    keyColumns = spec.keys().stream().mapToInt(Integer::intValue).toArray();
    key = new Column[keyColumns.length];
    dependsOnOrder = spec.calls().stream().anyMatch(AggregateCall::dependsOnOrder);
    keys = new KeyTable(Keys.fields(spec.input(), spec.keys()));
    aggregates = new RollingAggregates(spec.calls(), spec.input(), leaving, context);
  }

  @Override
  public int enter(Column[] input, int row) {
    for (int i = 0; i < key.length; i++) {
      key[i] = input[keyColumns[i]];
    }
    return aggregates.addPart(listed(keys.add(key, row)), input, row);
  }

  /** Adds all the events of a pane's group under one handle. */
  int enter(GroupTable pane, int paneGroup) {
    return aggregates.addPart(listed(keys.add(pane.keys, paneGroup)), pane.aggregates, paneGroup);
  }

  private int listed(int group) {
    if (aggregates.isEmpty(group)) {
      live.append(ALL, group);
    }
    return group;
  }

  @Override
  public boolean dependsOnOrder() {
    return dependsOnOrder;
  }

  @Override
  public void leave(int handle) {
    int group = aggregates.groupOf(handle);
    aggregates.removePart(handle);
    if (aggregates.isEmpty(group)) {
      live.remove(ALL, group);
      keys.remove(group);
    }
  }

  @Override
  public void give(WindowOutput output) {
    for (int group = live.first(ALL); group != SlotPool.NONE; group = live.next(group)) {
      output.giveGroup(keys, aggregates, group);
    }
  }

  @Override
  public int shard(int handle) {
    return keys.shard(aggregates.groupOf(handle));
  }

  @Override
  public long bytes() {
    return keys.bytes() + aggregates.bytes(keys.size());
  }

  @Override
  public void write(int handle, StateWriter state) {
    state.writeValue(keys.box(aggregates.groupOf(handle)));
    aggregates.writePart(handle, state);
  }

  @Override
  public int read(StateReader state) {
    return aggregates.readPart(listed(keys.add(state.readList())), state);
  }
}
