package io.sluice.core.datawindow;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.spi.Field;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.RowQueues;
import io.sluice.core.state.SlotLongs;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link DataWindow.Intersection}. It holds each event once, marked with its start, and each
 * rule has an index of them in the order in which it lets them go. The indexes are not saved. Under
 * a batch, those events are the ones that have yet to be released.
 */
final class IntersectionOperator extends DataWindowOperator {
  private static final long BYTES_PER_ENTRY = 64;
  private static final long BYTES_PER_KEY = 96;

  private final List<Field> fields;
  private final OperatorContext context;
  private final KeyTable groups;
  private final RowQueues held;
  private final SlotLongs groupOf = new SlotLongs();
  private final SlotLongs numbers = new SlotLongs();

  /** Events that were saved by different tasks may have one number. */
  private final Comparator<Integer> oldestFirst =
      Comparator.<Integer>comparingLong(numbers::get).thenComparingInt(slot -> slot);

  private final List<Index> indexes = new ArrayList<>();

  /** The shortest period, and if there is one, the events of all groups by their starts. */
  private final long period;

  private final NavigableSet<Integer> byStart;
  private final PreviousValues previous;
  private final @Nullable BatchSchedule schedule;

  /** By group, the batch that was released last. */
  private final RowQueues released;

  private long nextNumber;
  private long count;

  IntersectionOperator(
      DataWindowSpec spec,
      DataWindow.Intersection window,
      OperatorContext context,
      Receiver output) {
    super(spec, context, output);
    this.context = context;
    fields = spec.input();
    groups = new KeyTable(Keys.fields(fields, window.keys()));
    held = new RowQueues(fields);
    byStart =
        new TreeSet<>(Comparator.<Integer>comparingLong(held::mark).thenComparing(oldestFirst));
    previous = new PreviousValues(window.previous(), fields, held);
    released = new RowQueues(fields);
    BatchSchedule batches = null;
    long shortest = NO_DEADLINE;
    for (RetentionRule rule : window.rules()) {
      if (rule instanceof RetentionRule.Period time) {
        shortest = Math.min(shortest, time.millis());
      } else if (rule instanceof RetentionRule.Batched batched) {
        batches = new BatchSchedule(batched.window());
      } else {
        indexes.add(new Index(rule, window.keys()));
      }
    }
    period = shortest;
    schedule = batches;
  }

  @Override
  boolean refuses(Batch batch, Column[] key, int row) {
    long start = batch.starts()[row];
    catchUp(batch.dueAt(row));
    return batch.dueAt(row) - start
            >= (schedule == null ? period : Math.min(period, schedule.period()))
        || indexes.stream()
            .anyMatch(index -> index.hasLater(batch.rows().columnArray(), row, start));
  }

  @Override
  void arrive(Batch batch, Column[] input, Column[] key, int row) {
    long time = batch.dueAt(row);
    catchUp(time);
    for (Index index : indexes) {
      if (!index.admits(batch, input, row)) {
        return;
      }
    }
    int known = groups.size();
    int group = groups.add(key, row);
    if (schedule != null && groups.size() > known) {
      schedule.begin(group, time, nextNumber);
    }
    int slot = held.append(group, input, row, batch.starts()[row]);
    enter(group, slot, nextNumber);
    NavigableSet<Integer> leaving = new TreeSet<>(oldestFirst);
    indexes.forEach(index -> index.addSurplus(slot, leaving));
    boolean passesThrough = leaving.remove(slot);
    buffer.beginUpdate(batch.arrival(row));
    leaving.forEach(old -> leave(old, time));
    if (schedule == null) {
      previous.set(slot, offset -> previousOf(slot, offset, passesThrough));
      giveEntering(previous.columns(), slot, time);
    }
    if (passesThrough) {
      leave(slot, time);
    } else if (schedule != null && schedule.collected(group, time, held.size(group))) {
      release(List.of(group), time);
    }
  }

  @Override
  protected void catchUp(long time) {
    for (long due = ownDeadline(); due != NO_DEADLINE && due <= time; due = ownDeadline()) {
      buffer.beginUpdate(Batch.NO_ARRIVAL);
      while (nextExpiry() == due) {
        leave(byStart.first(), due);
      }
      if (schedule != null && schedule.earliest() == due) {
        release(schedule.poll(this::hasEvents), due);
      }
    }
  }

  @Override
  protected long ownDeadline() {
    return Math.min(nextExpiry(), schedule == null ? NO_DEADLINE : schedule.earliest());
  }

  private long nextExpiry() {
    return byStart.isEmpty() ? NO_DEADLINE : held.mark(byStart.first()) + period;
  }

  private int previousOf(int entered, int offset, boolean passesThrough) {
    for (Index index : indexes) {
      if (index.rule instanceof RetentionRule.Sorted) {
        return index
            .firstInOrder(entered)
            .filter(slot -> !passesThrough || slot != entered)
            .skip(offset)
            .findFirst()
            .orElse(SlotPool.NONE);
      }
    }
    return before(entered, offset);
  }

  private int before(int slot, int offset) {
    int earlier = slot;
    for (int left = offset; left > 0 && earlier != SlotPool.NONE; left--) {
      earlier = held.previous(earlier);
    }
    return earlier;
  }

  /** The batches of some groups enter, as those before them leave. */
  private void release(List<Integer> due, long time) {
    for (int group : due) {
      while (released.size(group) > 0) {
        evictOldest(released, group, time);
      }
    }
    for (int group : due) {
      for (int slot = held.first(group); slot != SlotPool.NONE; slot = held.next(slot)) {
        int entering = slot;
        previous.set(slot, offset -> before(entering, offset));
        giveEntering(previous.columns(), slot, time);
        released.append(group, previous.columns(), slot, time);
        previous.clear(slot);
      }
      while (held.size(group) > 0) {
        drop(group, held.first(group));
      }
      forgetIfIdle(group);
    }
  }

  private void enter(int group, int slot, long number) {
    groupOf.set(slot, group);
    numbers.set(slot, number);
    nextNumber = Math.max(nextNumber, number + 1);
    count++;
    indexes.forEach(index -> index.add(slot));
    if (period != NO_DEADLINE) {
      byStart.add(slot);
    }
  }

  private void leave(int slot, long time) {
    int group = (int) groupOf.get(slot);
    if (schedule == null) {
      buffer.nextRow(previous.columns(), slot);
      buffer.commit(time, true);
      previous.clear(slot);
    }
    drop(group, slot);
    forgetIfIdle(group);
  }

  private void drop(int group, int slot) {
    count--;
    indexes.forEach(index -> index.remove(slot));
    byStart.remove(slot);
    held.remove(group, slot);
  }

  private void forgetIfIdle(int group) {
    if (!hasEvents(group) && (schedule == null || !schedule.needs(group))) {
      groups.remove(group);
    }
  }

  private boolean hasEvents(int group) {
    return held.size(group) > 0 || released.size(group) > 0;
  }

  @Override
  protected long ownBytes() {
    long bytes = groups.bytes() + held.bytes() + BYTES_PER_ENTRY * count * (indexes.size() + 1);
    bytes += previous.bytes() + released.bytes() + (schedule == null ? 0 : schedule.bytes());
    for (Index index : indexes) {
      bytes += index.keys.bytes() + BYTES_PER_KEY * index.keys.size();
    }
    return bytes;
  }

  @Override
  protected void write(int shard, StateWriter state) {
    groups.write(
        groups.slotsInShard(shard),
        state,
        group -> {
          state.writeInt(held.size(group));
          for (int slot = held.first(group); slot != SlotPool.NONE; slot = held.next(slot)) {
            held.writeRow(slot, state);
            state.writeLong(numbers.get(slot));
            if (schedule == null) {
              previous.write(slot, state);
            }
          }
          if (schedule != null) {
            released.write(group, state);
            schedule.write(group, state);
          }
        });
  }

  @Override
  protected void read(StateReader state) {
    groups.read(
        state,
        group -> {
          for (int left = state.readInt(); left > 0; left--) {
            int slot = held.readRow(group, state);
            enter(group, slot, state.readLong());
            if (schedule == null) {
              previous.read(slot, state);
            }
          }
          if (schedule != null) {
            released.read(group, state);
            nextNumber = Math.max(nextNumber, schedule.read(group, state) + 1);
          }
        });
  }

  /** The slots of the events by one rule's keys, each set beginning with the next to leave. */
  private final class Index {
    private final RetentionRule rule;
    private final List<Integer> keyColumns;
    private final KeyTable keys;
    private final Map<Integer, NavigableSet<Integer>> byKey = new HashMap<>();
    private final SlotLongs keyOf = new SlotLongs();
    private final Comparator<Integer> order;

    Index(RetentionRule rule, List<Integer> groupColumns) {
      this.rule = rule;
      keyColumns = Stream.concat(groupColumns.stream(), rule.keys().stream()).toList();
      keys = new KeyTable(Keys.fields(fields, keyColumns));
      order = ((Comparator<Integer>) this::compare).thenComparing(oldestFirst);
    }

    private int compare(int left, int right) {
      if (rule instanceof RetentionRule.ColumnPeriod timed) {
        return Long.compare(timeOf(timed, left), timeOf(timed, right));
      }
      if (rule instanceof RetentionRule.Sorted sorted) {
        for (SortKey key : sorted.order()) {
          int worse = key.compare(held.columns(), right, held.columns(), left);
          if (worse != 0) {
            return worse;
          }
        }
      }
      return 0;
    }

    private long timeOf(RetentionRule.ColumnPeriod timed, int slot) {
      return ((LongColumn) held.columns()[timed.column()]).values()[slot];
    }

    private Column[] key(Column[] columns) {
      Column[] key = new Column[keyColumns.size()];
      Arrays.setAll(key, index -> columns[keyColumns.get(index)]);
      return key;
    }

    private NavigableSet<Integer> peers(Column[] input, int row) {
      return byKey.getOrDefault(keys.find(key(input), row), Collections.emptyNavigableSet());
    }

    /** Whether it keeps the last event of a key, and that is later than this one. */
    boolean hasLater(Column[] input, int row, long start) {
      return rule instanceof RetentionRule.Last last
          && last.size() == 1
          && !keyColumns.isEmpty()
          && peers(input, row).stream().anyMatch(slot -> held.mark(slot) > start);
    }

    boolean admits(Batch batch, Column[] input, int row) {
      if (rule instanceof RetentionRule.ColumnPeriod timed && input[timed.column()].isNull(row)) {
        context.rowError(
            "The time of " + rule.explain(fields) + " is NULL",
            () -> batch.rows().box(row, fields).toString());
        return false;
      }
      return !(rule instanceof RetentionRule.First first)
          || peers(input, row).size() < first.size();
    }

    void add(int slot) {
      int key = keys.add(key(held.columns()), slot);
      keyOf.set(slot, key);
      byKey.computeIfAbsent(key, unused -> new TreeSet<>(order)).add(slot);
    }

    void remove(int slot) {
      int key = (int) keyOf.get(slot);
      NavigableSet<Integer> slots = requireNonNull(byKey.get(key));
      slots.remove(slot);
      if (slots.isEmpty()) {
        byKey.remove(key);
        keys.remove(key);
      }
    }

    /** The events that share a key with this one, from the last to leave on. */
    Stream<Integer> firstInOrder(int slot) {
      return requireNonNull(byKey.get((int) keyOf.get(slot))).descendingSet().stream();
    }

    /** Adds the events that it lets go, now that the one in this slot has entered. */
    void addSurplus(int entered, Set<Integer> leaving) {
      NavigableSet<Integer> slots = requireNonNull(byKey.get((int) keyOf.get(entered)));
      if (rule instanceof RetentionRule.ColumnPeriod timed) {
        for (int slot : slots) {
          if (timeOf(timed, entered) - timeOf(timed, slot) < timed.millis()) {
            break;
          }
          leaving.add(slot);
        }
      } else if ((rule instanceof RetentionRule.Last last && slots.size() > last.size())
          || (rule instanceof RetentionRule.Sorted sorted && slots.size() > sorted.size())) {
        leaving.add(slots.first());
      }
    }
  }
}
