package io.sluice.core.eventpattern;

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

  /** The time of a key's last event or timer. */
  private static final int CLOCK = 0;

  /** How far its last event was behind the stream's time. */
  private static final int LAG = 1;

  /** The stream's time for which it is among the alarms. */
  private static final int ALARM = 2;

  /** 1 once its pattern has started. */
  private static final int STARTED = 3;

  private static final int PER_KEY = 4;

  private final EventPatternSpec spec;
  private final OperatorContext context;
  private final boolean keyed;
  private final KeyTable keys;
  private final PartialMatches matches;
  private final Timers alarms = new Timers();
  private final Column[] key;
  private final int[] slots = new int[ROUND];
  private final List<Integer> dueSlots = new ArrayList<>();
  private final Comparator<Integer> byTurn;
  private long[] times = {};
  private int forgetAt = 2 * IDLE_KEYS;
  private int alarmsUnchecked;
  private boolean inputEnded;

  /** The latest clock of a key that has been forgotten. */
  private long forgotten = Long.MIN_VALUE;

  EventPatternOperator(EventPatternSpec spec, OperatorContext context, Receiver output) {
    super(Release.REACHED, spec.input(), spec.partition(), spec.outputFields(), context, output);
    this.spec = spec;
    this.context = context;
    keyed = !spec.partition().isEmpty();
    keys = new KeyTable(Keys.fields(spec.input(), spec.partition()));
    key = new Column[spec.partition().size()];
    matches =
        AnswerMatcher.runs(spec)
            ? new AnswerMatcher(spec, context, buffer, this::isOneKey)
            : new EventMatcher(spec, context, buffer, this::isOneKey);
    byTurn = Comparator.comparingLong(matches::nextTurn);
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
    int at = PER_KEY * slot;
    if (!hasStarted(slot)) {
      long clock = Math.max(start, forgotten);
      open(slot, clock, time - clock);
      matches.start(slot, clock);
    }
    if (keyed || concernsAFilter(input, row)) {
      if (start < times[at + CLOCK]) {
        lose(batch, row);
        return;
      }
      if (times[at + LAG] > 0) {
        fireThrough(slot, start, time);
      }
      if (start < time) {
        buffer.markLate(new LateMark(time));
      }
      times[at + CLOCK] = start;
      times[at + LAG] = time - start;
      matches.take(slot, input, row, start);
    }
    setAlarm(slot);
  }

  private boolean concernsAFilter(Column[] input, int row) {
    for (EventPatternSpec.EventFilter filter : spec.filters()) {
      if (filter.isPassedBy(input, row)) {
        return true;
      }
    }
    return false;
  }

  /** Events whose key is NULL share a slot but no key, so only memory limits their matches. */
  private boolean isOneKey(int slot) {
    for (Column column : keys.columns()) {
      if (column.isNull(slot)) {
        return false;
      }
    }
    return true;
  }

  private boolean hasStarted(int slot) {
    return times[PER_KEY * slot + STARTED] != 0;
  }

  private void open(int slot, long clock, long lag) {
    times[PER_KEY * slot + CLOCK] = clock;
    times[PER_KEY * slot + LAG] = lag;
    times[PER_KEY * slot + ALARM] = NO_DEADLINE;
    times[PER_KEY * slot + STARTED] = 1;
  }

  @Override
  protected void catchUp(long time) {
    matches.beginJump(inputEnded);
    while (alarms.earliest() <= time && alarms.earliest() != NO_DEADLINE) {
      fireAt(alarms.earliest());
      if (++alarmsUnchecked == Batch.PREFERRED_SIZE) {
        alarmsUnchecked = 0;
        context.checkAlive();
      }
    }
  }

  /** Keys go in the order in which their timers were set, as slots differ after a restore. */
  private void fireAt(long time) {
    while (alarms.earliest() == time) {
      int slot = alarms.poll();
      if (hasStarted(slot) && times[PER_KEY * slot + ALARM] == time) {
        times[PER_KEY * slot + ALARM] = NO_DEADLINE;
        if (alarmOf(slot) == time) {
          dueSlots.add(slot);
        } else {
          setAlarm(slot);
        }
      }
    }
    dueSlots.sort(byTurn);
    for (int slot : dueSlots) {
      fireThrough(slot, time - times[PER_KEY * slot + LAG], time);
      setAlarm(slot);
    }
    dueSlots.clear();
  }

  /** Fires a key's timers up to a time of its own clock, at a time of the stream. */
  private void fireThrough(int slot, long time, long streamTime) {
    for (long due = matches.nextDue(slot);
        due <= time && due != NO_DEADLINE;
        due = matches.nextDue(slot)) {
      times[PER_KEY * slot + CLOCK] = due;
      if (due < streamTime) {
        buffer.markLate(new LateMark(streamTime));
      }
      matches.fireNext(slot);
    }
  }

  /** An alarm that has become too early stays, and is set again when it goes off. */
  private void setAlarm(int slot) {
    long alarm = alarmOf(slot);
    if (alarm < times[PER_KEY * slot + ALARM]) {
      times[PER_KEY * slot + ALARM] = alarm;
      alarms.add(alarm, slot);
    }
  }

  private long alarmOf(int slot) {
    long due = matches.nextDue(slot);
    return due == NO_DEADLINE ? due : EventMatcher.plus(due, times[PER_KEY * slot + LAG]);
  }

  private void forgetIdleKeys() {
    int[] idle = keys.slots(slot -> !hasStarted(slot) || matches.isIdle(slot));
    long[] clocks = Arrays.stream(idle).mapToLong(this::clockOf).sorted().toArray();
    if (clocks.length > IDLE_KEYS) {
      forgotten = Math.max(forgotten, clocks[clocks.length - IDLE_KEYS - 1]);
      for (int slot : idle) {
        if (clockOf(slot) <= forgotten) {
          if (hasStarted(slot)) {
            matches.discard(slot);
          }
          times[PER_KEY * slot + STARTED] = 0;
          keys.remove(slot);
        }
      }
    }
    forgetAt = Math.max(2 * IDLE_KEYS, 2 * keys.size());
  }

  private long clockOf(int slot) {
    return hasStarted(slot) ? times[PER_KEY * slot + CLOCK] : Long.MIN_VALUE;
  }

  private void reserve() {
    if (PER_KEY * keys.limit() > times.length) {
      times = Arrays.copyOf(times, PER_KEY * SlotPool.capacityFor(keys.limit()));
    }
  }

  @Override
  protected void end() {
    inputEnded = true;
    catchUp(Long.MAX_VALUE);
  }

  @Override
  protected long ownDeadline() {
    return alarms.earliest();
  }

  @Override
  public long closingDeadline() {
    return spec.pattern().mayRunOnTimeAlone(context.maxWindowsPerEvent())
        ? releaseDeadline()
        : deadline();
  }

  @Override
  protected long ownBytes() {
    return keys.bytes() + (long) Long.BYTES * times.length + matches.bytes();
  }

  @Override
  protected void write(int shard, StateWriter state) {
    state.writeLong(forgotten);
    state.writeInt(forgetAt);
    keys.write(
        keys.slots(slot -> keys.shard(slot) == shard && hasStarted(slot)),
        state,
        slot -> {
          state.writeLong(times[PER_KEY * slot + CLOCK]);
          state.writeLong(times[PER_KEY * slot + LAG]);
          matches.write(slot, state);
        });
  }

  @Override
  protected void read(StateReader state) {
    forgotten = Math.max(forgotten, state.readLong());
    forgetAt = Math.max(forgetAt, state.readInt());
    keys.read(
        state,
        slot -> {
          reserve();
          open(slot, state.readLong(), state.readLong());
          matches.read(slot, state);
          setAlarm(slot);
        });
  }
}
