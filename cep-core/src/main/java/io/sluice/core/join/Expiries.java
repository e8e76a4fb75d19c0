package io.sluice.core.join;

import io.sluice.core.operator.Operator;
import io.sluice.core.state.SlotLongs;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.Timers;
import java.util.BitSet;

/** When each slot's row goes. Moving that time later costs nothing until the earlier one is due. */
final class Expiries {
  static final long NEVER = Operator.NO_DEADLINE;

  private final Timers timers = new Timers();
  private final SlotLongs due = new SlotLongs();

  /** The time of the one timer of a slot that counts; any other is left from an earlier row. */
  private final SlotLongs timerTimes = new SlotLongs();

  private final BitSet timed = new BitSet();

  long get(int slot) {
    return due.get(slot);
  }

  void set(int slot, long time) {
    due.set(slot, time);
    if (time != NEVER && (!timed.get(slot) || time < timerTimes.get(slot))) {
      timed.set(slot);
      timerTimes.set(slot, time);
      timers.add(time, slot);
    }
  }

  /** No row goes before this time. */
  long earliest() {
    return timers.earliest();
  }

  /** A slot whose row goes by this time, or {@link SlotPool#NONE}. */
  int poll(long time) {
    while (timers.isDue(time)) {
      long fired = timers.earliest();
      int slot = timers.poll();
      if (timed.get(slot) && timerTimes.get(slot) == fired) {
        timed.clear(slot);
        if (get(slot) == fired) {
          return slot;
        }
        set(slot, get(slot));
      }
    }
    return SlotPool.NONE;
  }
}
