package io.sluice.core.window;

import io.sluice.core.aggregate.RollingAggregates;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.state.SlotLists;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Panes that leave one by one, as in hopping windows. Each group of a pane is one part. */
final class SlidingPanes implements JoinedPanes {
  private final RollingGroups groups;

  /** The parts that leave after each window, oldest first. */
  private final NavigableMap<Long, Integer> listsByLastWindow = new TreeMap<>();

  private final SlotPool listNumbers = new SlotPool();
  private final SlotLists parts = new SlotLists();

  SlidingPanes(WindowAggregateSpec spec, OperatorContext context) {
    groups = new RollingGroups(spec, RollingAggregates.Leaving.OLDEST_FIRST, context);
  }

  @Override
  public void add(GroupTable pane, long lastWindow) {
    int list = listFor(lastWindow);
    for (int group = 0; group < pane.keys.size(); group++) {
      parts.append(list, groups.enter(pane, group));
    }
  }

  private int listFor(long lastWindow) {
    return listsByLastWindow.computeIfAbsent(lastWindow, unused -> listNumbers.take());
  }

  @Override
  public void give(WindowOutput output) {
    groups.give(output);
  }

  @Override
  public void dropThrough(long window) {
    while (!isEmpty() && listsByLastWindow.firstKey() <= window) {
      int list = listsByLastWindow.pollFirstEntry().getValue();
      while (parts.size(list) > 0) {
        int part = parts.first(list);
        parts.remove(list, part);
        groups.leave(part);
      }
      listNumbers.release(list);
    }
  }

  @Override
  public boolean isEmpty() {
    return listsByLastWindow.isEmpty();
  }

  @Override
  public long bytes() {
    return groups.bytes();
  }

  @Override
  public void write(int shard, StateWriter state) {
    listsByLastWindow.forEach(
        (lastWindow, list) -> {
          for (int part = parts.first(list); part != SlotPool.NONE; part = parts.next(part)) {
            if (groups.shard(part) == shard) {
              state.writeBoolean(true);
              state.writeLong(lastWindow);
              groups.write(part, state);
            }
          }
        });
    state.writeBoolean(false);
  }

  @Override
  public void read(StateReader state) {
    while (state.readBoolean()) {
      parts.append(listFor(state.readLong()), groups.read(state));
    }
  }
}
