package io.sluice.core.pattern;

import io.sluice.core.operator.Operator;
import io.sluice.core.state.Timers;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntToLongFunction;

/**
 * Finds the slot with the earliest time, where a slot's time only ever grows. So each has one timer
 * at most, which is put right when it comes to the top.
 */
final class EarliestTime {
  private final IntToLongFunction timeOf;
  private final Timers timers = new Timers();
  private final BitSet timed = new BitSet();

  /** The function gives {@link Operator#NO_DEADLINE} for a slot that has no time. */
  EarliestTime(IntToLongFunction timeOf) {
    this.timeOf = timeOf;
  }

  /** Called when the slot may have got a time. */
  void watch(int slot) {
    if (!timed.get(slot)) {
      long time = timeOf.applyAsLong(slot);
      if (time != Operator.NO_DEADLINE) {
        timed.set(slot);
        timers.add(time, slot);
      }
    }
  }

  /** The earliest time if it is at most {@code bound}, and otherwise one above the bound. */
  long earliest(long bound) {
    while (timers.isDue(bound)) {
      long time = timers.earliest();
      int slot = poll();
      watch(slot);
      if (timeOf.applyAsLong(slot) == time) {
        return time;
      }
    }
    return timers.earliest();
  }

  /** The slots that have the earliest time, which is given. They are no longer watched. */
  List<Integer> take(long time) {
    List<Integer> due = new ArrayList<>();
    while (timers.isDue(time)) {
      int slot = poll();
      if (timeOf.applyAsLong(slot) == time) {
        due.add(slot);
      } else {
        watch(slot);
      }
    }
    return due;
  }

  private int poll() {
    int slot = timers.poll();
    timed.clear(slot);
    return slot;
  }
}
