package io.sluice.core.grouping;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.grouping.GroupAggregateSpec.Shape;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.state.HeldRows;
import io.sluice.core.state.SlotPool;
import java.util.Arrays;
import java.util.function.IntConsumer;

/**
 * Turns the events that enter and leave groups into the rows of a {@link Shape}. A group's previous
 * row is not kept: it is made again just before an update first touches the group.
 */
final class GroupUpdates {
  private static final byte UNTOUCHED = 0;
  private static final byte WAS_EMPTY = 1;
  private static final byte HAD_EVENTS = 2;

  private final Shape shape;
  private final boolean givesRemovals;
  private final boolean onlyChanges;
  private final Groups groups;
  private final Column[] keys;
  private final OutputBuffer buffer;
  private final IntConsumer emptied;
  private final HeldRows<Column[]> leaving = new HeldRows<>();
  private final HeldRows<Column[]> entering = new HeldRows<>();
  private byte[] before = new byte[0];
  private int[] touched = new int[0];
  private int touchedCount;
  private long time;

  /** A group that an update leaves empty goes to {@code emptied}, to be removed. */
  GroupUpdates(GroupAggregateSpec spec, Groups groups, OutputBuffer buffer, IntConsumer emptied) {
    this.groups = groups;
    this.buffer = buffer;
    this.emptied = emptied;
    keys = groups.keys().columns();
    shape = spec.shape();
    givesRemovals = spec.outputRemovals();
    onlyChanges = shape == Shape.RELATIONAL && spec.calls().isEmpty();
  }

  /** Gives the first row of a {@link Shape#TOTAL}, from its one group, which is new. */
  void start(int group) {
    groups.reserve(group);
    buffer.beginUpdate(Batch.NO_ARRIVAL);
    give(keys, group, group, false);
    emptied.accept(group);
  }

  /** Whether an update has touched a group and is not complete. */
  boolean isUnderWay() {
    return touchedCount > 0;
  }

  /** Called once the last update is complete. */
  void begin(long updateTime, long arrival) {
    time = updateTime;
    buffer.beginUpdate(arrival);
  }

  /** The row must stay as it is until the update is complete, as must one that leaves. */
  void enter(int group, Column[] input, int row) {
    touch(group);
    groups.add(group, input, row);
    if (shape == Shape.PER_EVENT) {
      entering.add(input, row, group);
    }
  }

  void leave(int group, Column[] input, int row) {
    touch(group);
    groups.remove(group, input, row);
    if (shape == Shape.PER_EVENT && givesRemovals) {
      leaving.add(input, row, group);
    }
  }

  void complete() {
    if (shape == Shape.PER_EVENT) {
      giveEvents(leaving, true);
      giveEvents(entering, false);
    } else if (onlyChanges && givesRemovals) {
      for (int i = 0; i < touchedCount; i++) {
        if (before[touched[i]] == HAD_EVENTS && groups.isEmpty(touched[i])) {
          give(keys, touched[i], touched[i], true);
        }
      }
    }
    for (int i = 0; i < touchedCount; i++) {
      int group = touched[i];
      if (hasRow(!groups.isEmpty(group)) && (!onlyChanges || before[group] == WAS_EMPTY)) {
        give(keys, group, group, false);
      }
      before[group] = UNTOUCHED;
      if (groups.isEmpty(group)) {
        emptied.accept(group);
      }
    }
    touchedCount = 0;
  }

  private void touch(int group) {
    if (group >= before.length) {
      before = Arrays.copyOf(before, SlotPool.capacityFor(group));
      groups.reserve(before.length - 1);
    }
    if (before[group] != UNTOUCHED) {
      return;
    }
    boolean hadEvents = !groups.isEmpty(group);
    before[group] = hadEvents ? HAD_EVENTS : WAS_EMPTY;
    if (touchedCount == touched.length) {
      touched = Arrays.copyOf(touched, SlotPool.capacityFor(touchedCount));
    }
    touched[touchedCount++] = group;
    if (givesRemovals && !onlyChanges && hasRow(hadEvents)) {
      int row = buffer.nextRow(keys, group);
      if (groups.given.take(group, buffer.columns(), keys.length, row)) {
        buffer.commit(time, true);
      }
    }
  }

  private boolean hasRow(boolean hasEvents) {
    return shape == Shape.PER_GROUP
        || shape == Shape.TOTAL
        || (shape == Shape.RELATIONAL && hasEvents);
  }

  private void giveEvents(HeldRows<Column[]> events, boolean removal) {
    for (int i = 0; i < events.size(); i++) {
      give(events.input(i), events.row(i), events.keySlot(i), removal);
    }
    events.clear();
  }

  private void give(Column[] leading, int leadingRow, int group, boolean removal) {
    int row = buffer.nextRow(leading, leadingRow);
    if (groups.results(group, buffer.columns(), leading.length, row)) {
      buffer.commit(time, removal);
    }
  }
}
