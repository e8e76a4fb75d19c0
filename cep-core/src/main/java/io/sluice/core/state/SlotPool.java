package io.sluice.core.state;

import java.util.Arrays;

/** Hands out small numbers that index arrays of state, and reuses those that come back. */
public final class SlotPool {
  /** Stands for no slot. */
  public static final int NONE = -1;

  private int[] free = new int[0];
  private int freeCount;
  private int limit;

  /** The capacity to which arrays grow when they have no room for {@code slot}. */
  public static int capacityFor(int slot) {
    return Math.max(2, 2 * Integer.highestOneBit(slot));
  }

  public int take() {
    return freeCount > 0 ? free[--freeCount] : limit++;
  }

  public void release(int slot) {
    if (freeCount == free.length) {
      free = Arrays.copyOf(free, capacityFor(freeCount));
    }
    free[freeCount++] = slot;
  }

  /** How many slots are in use. */
  public int size() {
    return limit - freeCount;
  }
}
