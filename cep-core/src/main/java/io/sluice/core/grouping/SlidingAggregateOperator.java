package io.sluice.core.grouping;

import io.sluice.core.aggregate.GroupAggregates;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.grouping.GroupAggregateSpec.Shape;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.RepeatFilter;
import io.sluice.core.order.Release;
import io.sluice.core.order.TimedOperator;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;
import java.util.List;

/** What the operators that group the events of a {@link Sliding} window share: their state. */
abstract class SlidingAggregateOperator extends TimedOperator {
  private static final int ONLY_SHARD = 0;

  /** Bounds what the ring holds beyond the window, yet spares most batches a copy. */
  private static final int MOST_AT_ONCE = 4 * Batch.PREFERRED_SIZE;

  final GroupAggregateSpec grouping;
  final Sliding sliding;
  final KeyTable keys;
  final Groups groups;
  final EventRing held;

  /** Whether the held events have come from snapshots, and are in order only within each. */
  private boolean restored;

  SlidingAggregateOperator(
      GroupAggregateSpec grouping, Sliding sliding, OperatorContext context, Receiver output) {
    super(
        sliding.isRange() ? Release.PASSED : Release.REACHED,
        grouping.input(),
        sliding.isSharded() ? grouping.keys() : List.of(),
        grouping.outputFields(),
        context,
        output);
    this.grouping = grouping;
    this.sliding = sliding;
    keys = new KeyTable(Keys.fields(grouping.input(), grouping.keys()));
    RepeatFilter errors = new RepeatFilter(context);
    groups =
        new Groups(
            keys,
            GroupAggregates.oldestLeavingFirst(grouping.calls(), grouping.input(), errors),
            errors);
    held = new EventRing(grouping.input(), this::isReadLater);
  }

  private boolean isReadLater(int column) {
    return (grouping.shape() == Shape.PER_EVENT && grouping.outputRemovals())
        || grouping.calls().stream().anyMatch(call -> call.arguments().contains(column));
  }

  /** Takes events in order of time, which are no edges. */
  abstract void arrive(Batch events);

  /** As {@link #catchUp}: takes out the events that have expired. */
  abstract void expire(long time);

  /** When the event at an index of {@link #held} leaves by the clock, if events do. */
  final long expiry(int index) {
    return held.start(index) + sliding.millis();
  }

  final boolean hasExpired(int index, long time) {
    return sliding.millis() > 0 && expiry(index) <= time;
  }

  @Override
  protected final void process(Batch batch, Column[] input, int from, int to) {
    orderRestored();
    for (int first = from; first < to; first += MOST_AT_ONCE) {
      Batch events = batch.startsOnly(first, Math.min(to, first + MOST_AT_ONCE));
      if (events.size() > 0) {
        arrive(events);
      }
    }
  }

  @Override
  protected final void catchUp(long time) {
    orderRestored();
    expire(time);
  }

  /** The window keeps what it holds. */
  @Override
  protected final void end() {
    catchUp(Long.MIN_VALUE);
  }

  @Override
  protected final long ownDeadline() {
    orderRestored();
    return held.size() == 0 || sliding.millis() == 0 ? NO_DEADLINE : expiry(0);
  }

  @Override
  protected final long ownBytes() {
    return keys.bytes() + groups.bytes() + held.bytes();
  }

  @Override
  protected final void write(int shard, StateWriter state) {
    int[] slots =
        sliding.isSharded() ? keys.slotsInShard(shard) : keys.slots(group -> shard == ONLY_SHARD);
    state.writeInt(slots.length);
    for (int group : slots) {
      state.writeValue(keys.box(group));
      groups.write(group, state);
    }
    if (slots.length > 0) {
      held.write(
          state,
          group ->
              sliding.isSharded() && keys.shard(group) != shard
                  ? SlotPool.NONE
                  : Arrays.binarySearch(slots, group));
    }
  }

  @Override
  protected final void read(StateReader state) {
    int[] slots = new int[state.readInt()];
    for (int number = 0; number < slots.length; number++) {
      slots[number] = keys.add(state.readList());
      groups.read(slots[number], state);
    }
    if (slots.length > 0) {
      held.read(state, slots);
      restored = sliding.isSharded();
    }
  }

  private void orderRestored() {
    if (restored) {
      restored = false;
      held.sort();
    }
  }
}
