package io.sluice.core.state;

import java.util.Arrays;

/** A long for each slot, in an array that grows when a slot is set. */
public final class SlotLongs {
  private long[] values = new long[0];

  /** The value that was last set, or 0. */
  public long get(int slot) {
    return slot < values.length ? values[slot] : 0;
  }

  public void set(int slot, long value) {
    if (slot >= values.length) {
      values = Arrays.copyOf(values, SlotPool.capacityFor(slot));
    }
    values[slot] = value;
  }
}
