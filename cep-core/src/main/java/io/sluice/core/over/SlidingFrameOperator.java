package io.sluice.core.over;

import io.sluice.core.aggregate.GroupAggregates;
import io.sluice.core.aggregate.RollingAggregates;
import io.sluice.core.batch.Batch;
import io.sluice.core.grouping.GroupAggregateSpec;
import io.sluice.core.grouping.Sliding;
import io.sluice.core.grouping.SlidingColumnsOperator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Stateful;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs an {@link OverSpec} whose frames are all one {@link Sliding} window, and saves the same
 * state as an {@link OverOperator}. That one keeps an event only as a part of the aggregates, so
 * while events that it saved are in the window, this one keeps a part for each event too.
 */
final class SlidingFrameOperator extends SlidingColumnsOperator {
  /** Absent while the values of all the events are known. */
  private @Nullable RollingAggregates queued;

  /** How many events must leave until they are. */
  private int untilKnown;

  private long latest = Long.MIN_VALUE;

  SlidingFrameOperator(
      GroupAggregateSpec grouping, Sliding sliding, OperatorContext context, Receiver output) {
    super(grouping, sliding, context, output);
  }

  @Override
  public List<Stateful> states() {
    return List.of(this);
  }

  @Override
  protected boolean judgesLateEvents() {
    return true;
  }

  @Override
  protected void arrive(Batch events) {
    Batch inOrder = events.late() == null ? events : events.filter(row -> isInOrder(events, row));
    if (inOrder.size() > 0) {
      latest = inOrder.starts()[inOrder.size() - 1];
      super.arrive(inOrder);
    }
  }

  private boolean isInOrder(Batch events, int row) {
    if (events.isLate(row) && events.starts()[row] < latest) {
      lose(events, row);
      return false;
    }
    latest = events.starts()[row];
    return true;
  }

  @Override
  protected void expire(long time) {
    int before = held.size();
    super.expire(time);
    if (queued != null) {
      untilKnown -= before - held.size();
      if (untilKnown <= 0) {
        queued = null;
        aggregateHeld();
      }
    }
  }

  @Override
  protected void write(int shard, StateWriter state) {
    settle();
    Map<Integer, List<Integer>> partitions =
        Arrays.stream(held.indexes(partition -> keys.shard(partition) == shard))
            .boxed()
            .collect(Collectors.groupingBy(held::group));
    state.writeLong(cti());
    state.writeInt(partitions.size());
    partitions.forEach(
        (partition, events) -> {
          state.writeValue(keys.box(partition));
          state.writeLong(held.start(events.get(events.size() - 1)));
          writeFrame(partition, events, state);
        });
    partitions.keySet().forEach(partition -> state.writeLong(latest));
    state.writeLong(Long.MIN_VALUE);
  }

  /** As {@link FrameColumns#write}: the count of rows, the rows, and then the parts. */
  private void writeFrame(int partition, List<Integer> events, StateWriter state) {
    state.writeLong(events.size());
    RollingAggregates parts = queued;
    int part = SlotPool.NONE;
    if (parts != null) {
      state.writeInt(0);
    }
    state.writeInt(events.size());
    for (int number = 0; number < events.size(); number++) {
      if (parts == null) {
        state.writeValue(held.box(events.get(number)));
      } else {
        part = number == 0 ? parts.oldest(partition) : parts.next(part);
        parts.writePart(part, state);
      }
      state.writeLong(number);
    }
    if (parts == null) {
      state.writeInt(0);
    }
  }

  @Override
  protected void read(StateReader state) {
    state.readLong();
    for (int partitions = state.readInt(); partitions > 0; partitions--) {
      int partition = keys.add(state.readList());
      // When it was last used and how many rows it has had follow from its events.
      state.readLongs(2);
      for (int left = state.readInt(); left > 0; left--) {
        held.append(state.readList(), state.readLong(), partition);
      }
      for (int left = state.readInt(); left > 0; left--) {
        if (queued == null) {
          queued =
              new RollingAggregates(
                  grouping.calls(),
                  grouping.input(),
                  RollingAggregates.Leaving.OLDEST_FIRST,
                  errors);
        }
        queued.readPart(partition, state);
        held.append(
            Collections.nCopies(grouping.input().size(), null), state.readLong(), partition);
      }
      restored = true;
      // There is one partition at most.
      latest = state.isAtEnd() ? cti() : state.readLong();
    }
  }

  @Override
  protected void completeRestore() {
    super.completeRestore();
    untilKnown = held.size();
    aggregateHeld();
  }

  /** Makes the aggregates anew, from the parts of a partition that has any, or else its rows. */
  private void aggregateHeld() {
    RollingAggregates saved = queued;
    BitSet hasParts = new BitSet();
    Arrays.stream(keys.slots(partition -> saved != null && !saved.isEmpty(partition)))
        .forEach(hasParts::set);
    groups.reset(
        saved != null
            ? saved
            : GroupAggregates.oldestLeavingFirst(grouping.calls(), grouping.input(), errors));
    errors.setRepeating(true);
    for (int index = 0; index < held.size(); index++) {
      if (hasParts.get(held.group(index))) {
        groups.count(held.group(index));
      } else {
        groups.add(held.group(index), held.columns(), held.slot(index));
      }
    }
    errors.setRepeating(false);
  }
}
