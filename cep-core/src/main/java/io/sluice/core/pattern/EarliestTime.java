package io.sluice.core.pattern;

import io.sluice.core.operator.Operator;
import io.sluice.core.state.DueSlots;
import io.sluice.core.state.SlotPool;
import java.util.Arrays;
import java.util.function.IntToLongFunction;

/**
 * Finds the slot with the earliest time, where a slot's time only ever grows. So each has one timer
 * at most, which is put right when it comes to the top.
 */
final class EarliestTime {
  private final IntToLongFunction timeOf;
  private final DueSlots timers = new DueSlots();
  private boolean[] timed = {};

  /** The function gives {@link Operator#NO_DEADLINE} for a slot that has no time. */
  EarliestTime(IntToLongFunction timeOf) {
    this.timeOf = timeOf;
  }

  /** Called when the slot may have got a time. */
  void watch(int slot) {
    if (slot >= timed.length) {
      timed = Arrays.copyOf(timed, SlotPool.capacityFor(slot));
    }
    if (!timed[slot]) {
      long time = timeOf.applyAsLong(slot);
      if (time != Operator.NO_DEADLINE) {
        timed[slot] = true;
        timers.add(time, slot);
      }
    }
  }

  /** The earliest time if it is at most {@code bound}, and otherwise one above the bound. */
  long earliest(long bound) {
    while (timers.isDue(bound) && timeOf.applyAsLong(timers.peek()) != timers.earliest()) {
      watch(poll());
    }
    return timers.earliest();
  }

  /**
   * A slot that has the earliest time, which is given, or {@link SlotPool#NONE}. It is no longer
   * watched.
   */
  int take(long time) {
    return earliest(time) == time ? poll() : SlotPool.NONE;
  }

  private int poll() {
    int slot = timers.poll();
    timed[slot] = false;
    return slot;
  }
}
