package io.sluice.core.grouping;

import io.sluice.core.aggregate.GroupAggregates;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.grouping.GroupAggregateSpec.Shape;
import io.sluice.core.keyed.Partitions;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.RepeatFilter;
import io.sluice.core.operator.Stateful;
import io.sluice.core.order.Release;
import io.sluice.core.order.TimedOperator;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The base of the operators that group the events of a {@link Sliding} window. It saves them as a
 * data window would, and their groups as a {@link GroupAggregateOperator} behind that would.
 */
abstract class SlidingAggregateOperator extends TimedOperator {
  private static final int ONLY_SHARD = 0;

  /** Bounds what the ring holds beyond the window, yet spares most batches a copy. */
  private static final int MOST_AT_ONCE = 4 * Batch.PREFERRED_SIZE;

  protected final GroupAggregateSpec grouping;
  protected final Sliding sliding;
  protected final KeyTable keys;
  protected final Groups groups;
  protected final EventRing held;
  protected final RepeatFilter errors;

  /** Whether events have been restored and {@link #completeRestore} is yet to be called. */
  protected boolean restored;

  private boolean restoredOutOfOrder;

  SlidingAggregateOperator(
      GroupAggregateSpec grouping, Sliding sliding, OperatorContext context, Receiver output) {
    super(
        Release.REACHED,
        grouping.input(),
        sliding.isSharded() ? grouping.keys() : List.of(),
        grouping.outputFields(),
        context,
        output);
    this.grouping = grouping;
    this.sliding = sliding;
    keys = new KeyTable(Keys.fields(grouping.input(), grouping.keys()));
    errors = new RepeatFilter(context);
    groups =
        new Groups(
            grouping,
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
  protected abstract void arrive(Batch events);

  /** As {@link #catchUp}: takes out the events that have expired. */
  protected abstract void expire(long time);

  /** When the event at an index of {@link #held} leaves by the clock, if events do. */
  final long expiry(int index) {
    return held.start(index) + sliding.millis();
  }

  final boolean hasExpired(int index, long time) {
    return sliding.millis() > 0 && expiry(index) <= time;
  }

  @Override
  protected final void process(Batch batch, Column[] input, int from, int to) {
    settle();
    for (int first = from; first < to; first += MOST_AT_ONCE) {
      Batch events = batch.startsOnly(first, Math.min(to, first + MOST_AT_ONCE));
      if (events.size() > 0) {
        arrive(events);
      }
    }
  }

  @Override
  protected final void catchUp(long time) {
    settle();
    expire(time);
  }

  /** The window keeps what it holds. */
  @Override
  protected final void end() {
    catchUp(Long.MIN_VALUE);
  }

  @Override
  protected final long ownDeadline() {
    settle();
    return held.size() == 0 || sliding.millis() == 0 ? NO_DEADLINE : expiry(0);
  }

  @Override
  protected final long ownBytes() {
    settle();
    return keys.bytes() + groups.bytes() + held.bytes();
  }

  @Override
  public List<Stateful> states() {
    return List.of(new SavedGroups(), this);
  }

  /** Whether it has been restored with late events, which it cannot take out of a time window. */
  final boolean wasGivenLateEvents() {
    return restoredOutOfOrder || restoredLateEvents();
  }

  /** The events in the window, with NULL in the columns that are never read again. */
  final Batch heldEvents() {
    settle();
    long[] starts = new long[held.size()];
    Arrays.setAll(starts, held::start);
    return new Batch(
        Rows.of(
            grouping.input(), IntStream.range(0, held.size()).mapToObj(this::valuesOf).toList()),
        starts);
  }

  private List<@Nullable Object> valuesOf(int index) {
    List<@Nullable Object> values = held.box(index);
    List<@Nullable Object> key = keys.box(held.group(index));
    for (int part = 0; part < key.size(); part++) {
      int column = grouping.keys().get(part);
      values.set(column, isReadLater(column) ? values.get(column) : key.get(part));
    }
    return values;
  }

  /** A time window has one queue of events, and a length window one for each value of its key. */
  @Override
  protected void write(int shard, StateWriter state) {
    int[] events =
        sliding.isSharded()
            ? held.indexes(group -> keys.shard(group) == shard)
            : RowArrays.range(0, shard == ONLY_SHARD ? held.size() : 0);
    if (sliding.millis() > 0) {
      state.writeBoolean(events.length > 0);
    } else {
      state.writeInt(Math.min(events.length, 1));
    }
    if (events.length == 0) {
      return;
    }
    if (sliding.millis() == 0) {
      state.writeValue(List.of());
    }
    state.writeInt(events.length);
    for (int index : events) {
      state.writeValue(valuesOf(index));
      state.writeLong(expiry(index));
    }
  }

  @Override
  protected void read(StateReader state) {
    if (!(sliding.millis() > 0
        ? state.readBoolean()
        : state.readInt() > 0 && state.readList().isEmpty())) {
      return;
    }
    long latest = Long.MIN_VALUE;
    for (int left = state.readInt(); left > 0; left--) {
      List<?> values = state.readList();
      int group = keys.add(grouping.keys().stream().map(values::get).toList());
      long start = state.readLong() - sliding.millis();
      restoredOutOfOrder |= start < latest;
      latest = start;
      held.append(values, start, group);
    }
    restored = true;
  }

  /** Called once all shards have been read. Events are in order only within each. */
  protected void completeRestore() {
    if (sliding.isSharded() && !restoredOutOfOrder) {
      held.sort();
    }
  }

  protected final void settle() {
    if (restored) {
      restored = false;
      completeRestore();
    }
  }

  /** The groups, in the layout of a {@link GroupAggregateOperator} for which no event waits. */
  private final class SavedGroups implements Stateful {
    private final Partitions partitions = new Partitions(keys, StateTtl.FOREVER, () -> groups);

    @Override
    public byte[] snapshot(int shard) {
      StateWriter state = new StateWriter();
      state.writeLong(cti());
      state.writeBoolean(false);
      partitions.write(shard, state);
      groups.given.write(shard, state);
      return state.toBytes();
    }

    @Override
    public void restore(int shard, int version, byte[] saved) {
      StateReader state = new StateReader(saved);
      state.readLong();
      state.readBoolean();
      partitions.read(state);
      groups.given.read(state);
    }
  }
}
