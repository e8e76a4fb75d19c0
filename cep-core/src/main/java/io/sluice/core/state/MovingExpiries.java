package io.sluice.core.state;

import java.util.Arrays;

/** Times that can be set again. Moving one later costs nothing until the earlier one is due. */
public final class MovingExpiries implements Expiries {

  private final DueSlots timers = new DueSlots();

  /**
   * For each slot that ever had a time, that time and the time of the one timer that counts; any
   * other timer is left from an earlier use.
   */
  private long[] times = {};

  @Override
  public long get(int slot) {
    return 2 * slot < times.length ? times[2 * slot] : NEVER;
  }

  @Override
  public void set(int slot, long time) {
    if (2 * slot >= times.length) {
      if (time == NEVER) {
        return;
      }
      int known = times.length;
      times = Arrays.copyOf(times, 2 * SlotPool.capacityFor(slot));
      Arrays.fill(times, known, times.length, NEVER);
    }
    times[2 * slot] = time;
    if (time < times[2 * slot + 1]) {
      times[2 * slot + 1] = time;
      timers.add(time, slot);
    }
  }

  @Override
  public long earliest() {
    return timers.earliest();
  }

  @Override
  public int poll(long time) {
    while (timers.isDue(time)) {
      long fired = timers.earliest();
      int slot = timers.poll();
      if (times[2 * slot + 1] == fired) {
        times[2 * slot + 1] = NEVER;
        if (times[2 * slot] == fired) {
          return slot;
        }
        set(slot, times[2 * slot]);
      }
    }
    return SlotPool.NONE;
  }
}
