package io.sluice.core.datawindow;

import static io.sluice.core.operator.Operator.NO_DEADLINE;

import io.sluice.core.state.SlotLongs;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.IntPredicate;

/**
 * When each group of an {@link IntersectionOperator} releases a batch. A group's timer stops once a
 * period has ended in which nothing entered or left.
 */
final class BatchSchedule {
  private static final long BYTES_PER_TIMER = 80;

  private final DataWindow window;
  private final long size;

  /** {@code NO_DEADLINE} if only the size counts. */
  private final long millis;

  /** By group: its next release by time, its first event's time, and that event's number. */
  private final SlotLongs due = new SlotLongs();

  private final SlotLongs began = new SlotLongs();
  private final SlotLongs numbers = new SlotLongs();

  /** Groups that were saved by different tasks may have one number. */
  private final NavigableSet<Integer> timers =
      new TreeSet<>(
          Comparator.<Integer>comparingLong(due::get)
              .thenComparingLong(numbers::get)
              .thenComparingInt(group -> group));

  BatchSchedule(DataWindow window) {
    this.window = window;
    if (window instanceof DataWindow.TimeLengthBatch both) {
      size = both.size();
      millis = both.millis();
    } else {
      size = window instanceof DataWindow.LengthBatch length ? length.size() : Long.MAX_VALUE;
      millis = window instanceof DataWindow.TimeBatch time ? time.millis() : NO_DEADLINE;
    }
  }

  /** The age at which a late event is refused. */
  long period() {
    return millis;
  }

  void begin(int group, long time, long number) {
    due.set(group, NO_DEADLINE);
    began.set(group, time);
    numbers.set(group, number);
  }

  /** Notes that an event has joined a batch, which now has so many. Says whether that is full. */
  boolean collected(int group, long time, int count) {
    boolean full = count == size;
    if (window instanceof DataWindow.TimeBatch batch) {
      long reference = Objects.requireNonNullElse(batch.reference(), began.get(group));
      if (due.get(group) == NO_DEADLINE) {
        setTimer(group, time - Math.floorMod(time - reference, millis) + millis);
      }
    } else if (millis != NO_DEADLINE && (full || due.get(group) == NO_DEADLINE)) {
      setTimer(group, time + millis);
    }
    return full;
  }

  long earliest() {
    return timers.isEmpty() ? NO_DEADLINE : due.get(timers.first());
  }

  /** The groups that are due first. The timers of those that are busy go on for a period. */
  List<Integer> poll(IntPredicate busy) {
    long time = earliest();
    List<Integer> groups = new ArrayList<>();
    while (earliest() == time) {
      int group = timers.first();
      groups.add(group);
      setTimer(group, busy.test(group) ? time + millis : NO_DEADLINE);
    }
    return groups;
  }

  /** Whether a group with no events must be kept, for its timer or for where its periods begin. */
  boolean needs(int group) {
    return due.get(group) != NO_DEADLINE
        || (window instanceof DataWindow.TimeBatch batch && batch.reference() == null);
  }

  long bytes() {
    return BYTES_PER_TIMER * timers.size();
  }

  void write(int group, StateWriter state) {
    state.writeLong(began.get(group));
    state.writeLong(numbers.get(group));
    state.writeLong(due.get(group));
  }

  /** Returns the number of the group's first event. */
  long read(int group, StateReader state) {
    begin(group, state.readLong(), state.readLong());
    setTimer(group, state.readLong());
    return numbers.get(group);
  }

  private void setTimer(int group, long time) {
    timers.remove(group);
    due.set(group, time);
    if (time != NO_DEADLINE) {
      timers.add(group);
    }
  }
}
