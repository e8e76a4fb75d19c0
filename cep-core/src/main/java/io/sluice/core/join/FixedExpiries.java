package io.sluice.core.join;

import io.sluice.core.state.DueSlots;
import io.sluice.core.state.Expiries;
import io.sluice.core.state.SlotPool;

/** For rows that all go equally long after their start, and in no other way. Each is set once. */
final class FixedExpiries implements Expiries {
  private final KeyLists rows;
  private final long lifetime;
  private final DueSlots timers = new DueSlots();

  FixedExpiries(KeyLists rows, long lifetime) {
    this.rows = rows;
    this.lifetime = lifetime;
  }

  @Override
  public long get(int slot) {
    return rows.start(slot) + lifetime;
  }

  @Override
  public void set(int slot, long time) {
    timers.add(time, slot);
  }

  @Override
  public long earliest() {
    return timers.earliest();
  }

  @Override
  public int poll(long time) {
    return timers.isDue(time) ? timers.poll() : SlotPool.NONE;
  }
}
