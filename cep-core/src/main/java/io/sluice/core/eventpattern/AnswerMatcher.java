package io.sluice.core.eventpattern;

import io.sluice.core.batch.Column;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.state.Keys;
import io.sluice.core.state.RowStore;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;
import java.util.function.IntPredicate;

/**
 * Runs the two usual patterns with a key in flat arrays: {@code every a -> b where timer:within},
 * and {@code every a -> (timer:interval and not b)}. Each key has a list of the events that await
 * an answer.
 */
final class AnswerMatcher implements PartialMatches {
  private static final int FIRST = 0;
  private static final int LAST = 1;
  private static final int COUNT = 2;
  private static final int PER_KEY = 3;
  private static final int DUE = 0;
  private static final int TURN = 1;
  private static final int NEXT = 2;
  private static final int PER_EVENT = 3;
  private static final Column[] NO_ANSWER = {};

  private final EventPatternSpec.EventFilter asking;
  private final EventPatternSpec.EventFilter answering;
  private final OutputBuffer buffer;
  private final long limit;
  private final IntPredicate isOneKey;
  private final long millis;
  private final boolean givesPairs;
  private final RowStore events;
  private final SlotPool pool = new SlotPool();
  private final int[] keptColumns;

  /** For each result a kept column, or the complement of a column of the answer. */
  private final int[] results;

  private int[] lists = {};
  private long[] entries = {};
  private long turns;

  AnswerMatcher(
      EventPatternSpec spec, OperatorContext context, OutputBuffer buffer, IntPredicate isOneKey) {
    this.isOneKey = isOneKey;
    this.buffer = buffer;
    asking = spec.filters().get(0);
    answering = spec.filters().get(1);
    limit = context.maxPartialMatches();
    EventPattern wait = spec.pattern().operands().get(1);
    givesPairs = wait.kind() == EventPattern.Kind.WITHIN;
    millis =
        givesPairs
            ? wait.millis()
            : Math.min(wait.operands().get(0).millis(), wait.operands().get(1).millis());
    events = new RowStore(Keys.fields(spec.input(), asking.kept()));
    keptColumns = asking.kept().stream().mapToInt(Integer::intValue).toArray();

    results =
        spec.results().stream()
            .mapToInt(
                value ->
                    value.filter() == 0 ? value.column() : ~answering.kept().get(value.column()))
            .toArray();
  }

  static boolean runs(EventPatternSpec spec) {
    EventPattern pattern = spec.pattern();
    if (spec.partition().isEmpty()
        || spec.filters().size() != 2
        || pattern.operands().size() != 2
        || pattern.operands().get(0).kind() != EventPattern.Kind.EVERY
        || !spec.filters().get(1).keys().isEmpty()
        || spec.filters().stream().anyMatch(filter -> filter.condition() != null)) {
      return false;
    }
    EventPattern wait = pattern.operands().get(1);
    return isOnFilter(wait, EventPattern.Kind.WITHIN)
        || (wait.kind() == EventPattern.Kind.AND
            && wait.operands().size() == 2
            && wait.operands().stream().anyMatch(side -> side.kind() == EventPattern.Kind.INTERVAL)
            && wait.operands().stream().anyMatch(side -> isOnFilter(side, EventPattern.Kind.NOT)));
  }

  private static boolean isOnFilter(EventPattern pattern, EventPattern.Kind kind) {
    return pattern.kind() == kind && pattern.operands().get(0).kind() == EventPattern.Kind.FILTER;
  }

  @Override
  public void start(int slot, long time) {
    if (PER_KEY * slot >= lists.length) {
      lists = Arrays.copyOf(lists, PER_KEY * SlotPool.capacityFor(slot));
    }
  }

  @Override
  public void take(int slot, Column[] input, int row, long time) {
    if (answering.isPassedBy(input, row)) {
      buffer.beginUpdate();
      while (!isIdle(slot)) {
        if (givesPairs) {
          give(first(slot), input, row, time);
        }
        dropFirst(slot);
      }
    }
    if (asking.isPassedBy(input, row)) {
      Column[] values = new Column[keptColumns.length];
      for (int column = 0; column < values.length; column++) {
        values[column] = input[keptColumns[column]];
      }
      add(slot, values, row, EventMatcher.plus(time, millis), turns++);
      if (lists[PER_KEY * slot + COUNT] > limit && isOneKey.test(slot)) {
        throw answering.overLimit(limit);
      }
    }
  }

  private void add(int slot, Column[] values, int row, long due, long turn) {
    int event = pool.take();
    if (PER_EVENT * event >= entries.length) {
      entries = Arrays.copyOf(entries, PER_EVENT * SlotPool.capacityFor(event));
    }
    events.set(event, values, row);
    entries[PER_EVENT * event + DUE] = due;
    entries[PER_EVENT * event + TURN] = turn;
    int list = PER_KEY * slot;
    if (lists[list + COUNT]++ == 0) {
      lists[list + FIRST] = event;
    } else {
      entries[PER_EVENT * lists[list + LAST] + NEXT] = event;
    }
    lists[list + LAST] = event;
  }

  private int first(int slot) {
    return lists[PER_KEY * slot + FIRST];
  }

  private void dropFirst(int slot) {
    int event = first(slot);
    lists[PER_KEY * slot + FIRST] = (int) entries[PER_EVENT * event + NEXT];
    lists[PER_KEY * slot + COUNT]--;
    events.clear(event);
    pool.release(event);
  }

  /** The answer has no columns if the time has run out. */
  private void give(int event, Column[] answer, int row, long time) {
    int next = buffer.nextRow();
    Column[] stored = events.columns();
    for (int column = 0; column < results.length; column++) {
      if (results[column] >= 0) {
        buffer.column(column).copy(next, stored[results[column]], event);
      } else if (answer.length > 0) {
        buffer.column(column).copy(next, answer[~results[column]], row);
      } else {
        buffer.column(column).setNull(next);
      }
    }
    buffer.commit(time);
  }

  @Override
  public long nextDue(int slot) {
    return isIdle(slot) ? Operator.NO_DEADLINE : entries[PER_EVENT * first(slot) + DUE];
  }

  @Override
  public long nextTurn(int slot) {
    return entries[PER_EVENT * first(slot) + TURN];
  }

  @Override
  public void fireNext(int slot) {
    if (!givesPairs) {
      buffer.beginUpdate();
      give(first(slot), NO_ANSWER, 0, nextDue(slot));
    }
    dropFirst(slot);
  }

  @Override
  public boolean isIdle(int slot) {
    return lists[PER_KEY * slot + COUNT] == 0;
  }

  @Override
  public void discard(int slot) {}

  @Override
  public long bytes() {
    return (long) Integer.BYTES * lists.length
        + (long) PER_EVENT * Long.BYTES * pool.size()
        + events.bytes();
  }

  @Override
  public void write(int slot, StateWriter state) {
    int count = lists[PER_KEY * slot + COUNT];
    state.writeInt(count);
    for (int event = first(slot); count > 0; count--) {
      state.writeValue(events.box(event));
      state.writeLong(entries[PER_EVENT * event + DUE]);
      state.writeLong(entries[PER_EVENT * event + TURN]);
      event = (int) entries[PER_EVENT * event + NEXT];
    }
  }

  @Override
  public void read(int slot, StateReader state) {
    start(slot, 0);
    for (int left = state.readInt(); left > 0; left--) {
      Column[] values = events.unbox(state.readList());
      long due = state.readLong();
      long turn = state.readLong();
      add(slot, values, 0, due, turn);
      turns = Math.max(turns, turn + 1);
    }
  }
}
