package io.sluice.core.relational;

import io.sluice.core.aggregate.GroupAggregates;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.datawindow.DataWindow;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.RepeatFilter;
import io.sluice.core.order.Release;
import io.sluice.core.order.TimedOperator;
import io.sluice.core.relational.GroupAggregateSpec.Shape;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;
import java.util.List;

/** What the operators of a {@link SlidingAggregateSpec} share: the window, and its groups. */
abstract class SlidingAggregateOperator extends TimedOperator {
  private static final int ONLY_SHARD = 0;

  final GroupAggregateSpec grouping;
  final KeyTable keys;
  final Groups groups;
  final EventRing held;

  /** How many events the window holds at most. */
  final long length;

  /** How long an event stays, or 0 in a length window. */
  private final long millis;

  SlidingAggregateOperator(SlidingAggregateSpec spec, OperatorContext context, Receiver output) {
    super(
        Release.REACHED,
        spec.grouping().input(),
        List.of(),
        spec.grouping().outputFields(),
        context,
        output);
    grouping = spec.grouping();
    length = spec.window() instanceof DataWindow.Length window ? window.size() : Long.MAX_VALUE;
    millis = spec.window() instanceof DataWindow.Time window ? window.millis() : 0;
    keys = new KeyTable(Keys.fields(grouping.input(), grouping.keys()));
    RepeatFilter errors = new RepeatFilter(context);
    groups =
        new Groups(
            keys,
            GroupAggregates.oldestLeavingFirst(grouping.calls(), grouping.input(), errors),
            errors);
    held = new EventRing(grouping.input(), this::isReadWhenLeaving);
  }

  private boolean isReadWhenLeaving(int column) {
    return (grouping.shape() == Shape.PER_EVENT && grouping.outputRemovals())
        || grouping.calls().stream().anyMatch(call -> call.arguments().contains(column));
  }

  /** Takes events in order of time, which are no edges. */
  abstract void arrive(Batch events);

  /** When the event at an index of {@link #held} leaves a time window. */
  final long expiry(int index) {
    return held.start(index) + millis;
  }

  final boolean hasExpired(int index, long time) {
    return millis > 0 && expiry(index) <= time;
  }

  @Override
  protected final void process(Batch batch, Column[] input, int from, int to) {
    for (int first = from; first < to; first += Batch.PREFERRED_SIZE) {
      Batch events = batch.startsOnly(first, Math.min(to, first + Batch.PREFERRED_SIZE));
      if (events.size() > 0) {
        arrive(events);
      }
    }
  }

  @Override
  protected final void end() {}

  @Override
  protected final long ownDeadline() {
    return held.size() == 0 || millis == 0 ? NO_DEADLINE : expiry(0);
  }

  @Override
  protected final long ownBytes() {
    return keys.bytes() + groups.bytes() + held.bytes();
  }

  @Override
  protected final void write(int shard, StateWriter state) {
    state.writeBoolean(shard == ONLY_SHARD);
    if (shard == ONLY_SHARD) {
      int[] slots = keys.slots(slot -> true);
      state.writeInt(slots.length);
      for (int group : slots) {
        state.writeValue(keys.box(group));
        groups.write(group, state);
      }
      // A new table numbers the groups as they are read.
      held.write(state, group -> Arrays.binarySearch(slots, group));
    }
  }

  @Override
  protected final void read(StateReader state) {
    if (state.readBoolean()) {
      for (int left = state.readInt(); left > 0; left--) {
        groups.read(keys.add(state.readList()), state);
      }
      held.read(state);
    }
  }
}
