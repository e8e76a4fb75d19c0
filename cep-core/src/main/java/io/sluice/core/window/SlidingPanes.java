package io.sluice.core.window;

import io.sluice.core.aggregate.RollingAggregates;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.state.SlotLists;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.Supplier;

/** Panes that leave one by one, as in hopping windows. Each group of a pane is one part. */
final class SlidingPanes implements JoinedPanes {
  private final Supplier<RollingGroups> inAnyOrder;
  private RollingGroups groups;
  private boolean leavesInAnyOrder;

  /** The parts that leave after each window, oldest first. */
  private final NavigableMap<Long, Integer> listsByLastWindow = new TreeMap<>();

  private final SlotPool listNumbers = new SlotPool();
  private final SlotLists parts = new SlotLists();

  SlidingPanes(WindowAggregateSpec spec, OperatorContext context) {
    groups = new RollingGroups(spec, RollingAggregates.Leaving.OLDEST_FIRST, context);
    inAnyOrder = () -> new RollingGroups(spec, RollingAggregates.Leaving.IN_ANY_ORDER, context);
  }

  @Override
  public void add(GroupTable pane, long lastWindow) {
    if (!leavesInAnyOrder && !isEmpty() && lastWindow < listsByLastWindow.lastKey()) {
      allowAnyOrder();
    }
    int list = listFor(lastWindow);
    for (int group = 0; group < pane.keys.size(); group++) {
      parts.append(list, groups.enter(pane, group));
    }
  }

  /** A pane of late events leaves before some that entered earlier, which costs more. */
  private void allowAnyOrder() {
    StateWriter state = new StateWriter();
    write(part -> true, state);
    dropThrough(Long.MAX_VALUE);
    groups = inAnyOrder.get();
    leavesInAnyOrder = true;
    read(new StateReader(state.toParts()));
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
    write(part -> groups.shard(part) == shard, state);
  }

  private void write(IntPredicate wanted, StateWriter state) {
    listsByLastWindow.forEach(
        (lastWindow, list) -> {
          for (int part = parts.first(list); part != SlotPool.NONE; part = parts.next(part)) {
            if (wanted.test(part)) {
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
