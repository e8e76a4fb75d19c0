package io.sluice.core.eventpattern;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LateMark;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.order.TimedOperator;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.state.Timers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs an {@link EventPatternSpec}, with an instance of the pattern for each key. Timers fire
 * before the events of their time.
 *
 * <p>A late event is taken if it is in order for its key. That key's clock then lags the stream's
 * by as much, and its timers run by that clock.
 */
final class EventPatternOperator extends TimedOperator {
  /** So many keys with no partial match are remembered for their clocks. */
  private static final int IDLE_KEYS = 32_768;

  private static final int ROUND = 256;
  private static final long BYTES_PER_INSTANCE = 320;

  private final EventPatternSpec spec;
  private final boolean keyed;
  private final KeyTable keys;
  private final EventMatcher matcher;
  private final Timers alarms = new Timers();
  private final Column[] key;
  private final int[] slots = new int[ROUND];
  private final List<Integer> dueSlots = new ArrayList<>();
  private final Comparator<Integer> byTurn;
  private @Nullable PatternInstance[] instances = new PatternInstance[1];
  private int instanceCount;
  private int forgetAt = 2 * IDLE_KEYS;

  /** The latest clock of a key that has been forgotten. */
  private long forgotten = Long.MIN_VALUE;

  EventPatternOperator(EventPatternSpec spec, OperatorContext context, Receiver output) {
    super(Release.REACHED, spec.input(), spec.partition(), spec.outputFields(), context, output);
    this.spec = spec;
    keyed = !spec.partition().isEmpty();
    keys = new KeyTable(Keys.fields(spec.input(), spec.partition()));
    key = new Column[spec.partition().size()];
    matcher = new EventMatcher(spec, context, buffer);
    byTurn =
        Comparator.comparingLong(slot -> requireNonNull(matcher.nextTimer(instance(slot))).turn);
  }

  @Override
  protected boolean judgesLateEvents() {
    return true;
  }

  @Override
  protected void process(Batch batch, Column[] input, int from, int to) {
    Arrays.setAll(key, column -> input[spec.partition().get(column)]);
    for (int first = from, count; first < to; first += count) {
      count = Math.min(Math.min(ROUND, to - first), Math.max(1, forgetAt - keys.size()));
      keys.addAll(key, first, first + count, slots);
      reserve();
      for (int i = 0; i < count; i++) {
        if (!batch.isEndEdge(first + i)) {
          take(batch, input, first + i, slots[i]);
        }
      }
      if (keys.size() >= forgetAt) {
        forgetIdleKeys();
      }
    }
  }

  private void take(Batch batch, Column[] input, int row, int slot) {
    long start = batch.starts()[row];
    long time = batch.dueAt(row);
    catchUp(time);
    PatternInstance instance = instances[slot];
    if (instance == null) {
      instance = matcher.start(Math.max(start, forgotten));
      instance.lag = time - instance.clock;
      instances[slot] = instance;
      instanceCount++;
    }
    if (keyed || matcher.concerns(input, row)) {
      if (start < instance.clock) {
        lose(batch, row);
        return;
      }
      if (instance.lag > 0) {
        matcher.fireThrough(instance, start, time);
      }
      if (start < time) {
        buffer.markLate(new LateMark(time));
      }
      instance.clock = start;
      instance.lag = time - start;
      matcher.take(instance, input, row);
    }
    setAlarm(instance, slot);
  }

  @Override
  protected void catchUp(long time) {
    matcher.jump++;
    while (alarms.earliest() <= time && alarms.earliest() != NO_DEADLINE) {
      fireAt(alarms.earliest());
    }
  }

  /** Keys go in the order in which their timers were set, as slots differ after a restore. */
  private void fireAt(long time) {
    while (alarms.earliest() == time) {
      int slot = alarms.poll();
      PatternInstance instance = instances[slot];
      if (instance != null && instance.alarm == time) {
        instance.alarm = NO_DEADLINE;
        if (alarmOf(instance) == time) {
          dueSlots.add(slot);
        } else {
          setAlarm(instance, slot);
        }
      }
    }
    dueSlots.sort(byTurn);
    for (int slot : dueSlots) {
      PatternInstance instance = instance(slot);
      matcher.fireThrough(instance, time - instance.lag, time);
      setAlarm(instance, slot);
    }
    dueSlots.clear();
  }

  /** An alarm that has become too early stays, and is set again when it goes off. */
  private void setAlarm(PatternInstance instance, int slot) {
    long alarm = alarmOf(instance);
    if (alarm < instance.alarm) {
      instance.alarm = alarm;
      alarms.add(alarm, slot);
    }
  }

  private long alarmOf(PatternInstance instance) {
    Subexpression timer = matcher.nextTimer(instance);
    return timer == null ? NO_DEADLINE : EventMatcher.plus(timer.due, instance.lag);
  }

  /** An instance in which only the first filter waits is as good as new, but for its clock. */
  private void forgetIdleKeys() {
    int[] idle = keys.slots(slot -> instances[slot] == null || instance(slot).waiting == 1);
    long[] clocks = Arrays.stream(idle).mapToLong(this::clockOf).sorted().toArray();
    if (clocks.length > IDLE_KEYS) {
      forgotten = Math.max(forgotten, clocks[clocks.length - IDLE_KEYS - 1]);
      for (int slot : idle) {
        if (clockOf(slot) <= forgotten) {
          if (instances[slot] != null) {
            matcher.discard(instance(slot));
            instanceCount--;
          }
          instances[slot] = null;
          keys.remove(slot);
        }
      }
    }
    forgetAt = Math.max(2 * IDLE_KEYS, 2 * keys.size());
  }

  private long clockOf(int slot) {
    return instances[slot] == null ? Long.MIN_VALUE : instance(slot).clock;
  }

  private PatternInstance instance(int slot) {
    return requireNonNull(instances[slot]);
  }

  private void reserve() {
    if (keys.limit() > instances.length) {
      instances = Arrays.copyOf(instances, SlotPool.capacityFor(keys.limit()));
    }
  }

  @Override
  protected void end() {
    matcher.inputEnded = true;
    catchUp(Long.MAX_VALUE);
  }

  @Override
  protected long ownDeadline() {
    return alarms.earliest();
  }

  @Override
  public long closingDeadline() {
    return spec.pattern().mayRunOnTimeAlone() ? releaseDeadline() : deadline();
  }

  @Override
  protected long ownBytes() {
    return keys.bytes() + BYTES_PER_INSTANCE * instanceCount + matcher.bytes;
  }

  @Override
  protected void write(int shard, StateWriter state) {
    state.writeLong(forgotten);
    state.writeInt(forgetAt);
    keys.write(
        keys.slots(slot -> keys.shard(slot) == shard && instances[slot] != null),
        state,
        slot -> matcher.write(instance(slot), state));
  }

  @Override
  protected void read(StateReader state) {
    forgotten = Math.max(forgotten, state.readLong());
    forgetAt = Math.max(forgetAt, state.readInt());
    keys.read(
        state,
        slot -> {
          reserve();
          instances[slot] = matcher.read(state);
          instanceCount++;
          setAlarm(instance(slot), slot);
        });
  }
}
