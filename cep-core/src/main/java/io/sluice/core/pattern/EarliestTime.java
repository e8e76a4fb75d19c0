package io.sluice.core.pattern;

import io.sluice.core.operator.Operator;
import io.sluice.core.state.DueSlots;
import io.sluice.core.state.SlotPool;
import java.util.Arrays;
import java.util.function.IntToLongFunction;

/**
 * Finds the slot with the earliest time. A slot's time mostly grows, and its timer is put right
 * only when it comes to the top.
 */
final class EarliestTime {
  private final IntToLongFunction timeOf;
  private final DueSlots timers = new DueSlots();

  /** The time of the one timer that counts for each slot, or {@link Operator#NO_DEADLINE}. */
  private long[] timed = {};

  /** The function gives {@link Operator#NO_DEADLINE} for a slot that has no time. */
  EarliestTime(IntToLongFunction timeOf) {
    this.timeOf = timeOf;
  }

  /** Called when the slot may have got a time. */
  void watch(int slot) {
    if (slot >= timed.length || timed[slot] == Operator.NO_DEADLINE) {
      watchAnew(slot);
    }
  }

  /** Called when the slot's time may also have fallen. */
  void watchAnew(int slot) {
    if (slot >= timed.length) {
      int known = timed.length;
      timed = Arrays.copyOf(timed, SlotPool.capacityFor(slot));
      Arrays.fill(timed, known, timed.length, Operator.NO_DEADLINE);
    }
    long time = timeOf.applyAsLong(slot);
    if (time < timed[slot]) {
      timed[slot] = time;
      timers.add(time, slot);
    }
  }

  /** The earliest time if it is at most {@code bound}, and otherwise one above the bound. */
  long earliest(long bound) {
    while (timers.isDue(bound)) {
      if (timed[timers.peek()] != timers.earliest()) {
        timers.poll();
      } else if (timeOf.applyAsLong(timers.peek()) != timers.earliest()) {
        watch(poll());
      } else {
        break;
      }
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
    timed[slot] = Operator.NO_DEADLINE;
    return slot;
  }
}
