package io.sluice.core.state;

import io.sluice.core.operator.Operator;
import java.util.Arrays;

/** Slots that are due at some time, in a binary heap. */
public final class Timers {
  private long[] times = new long[0];
  private int[] slots = new int[0];
  private int size;

  /** The earliest time, or {@link Operator#NO_DEADLINE}. */
  public long earliest() {
    return size == 0 ? Operator.NO_DEADLINE : times[0];
  }

  public boolean isDue(long time) {
    return size > 0 && times[0] <= time;
  }

  public void add(long time, int slot) {
    if (size == times.length) {
      times = Arrays.copyOf(times, SlotPool.capacityFor(size));
      slots = Arrays.copyOf(slots, times.length);
    }
    int position = size++;
    while (position > 0 && times[(position - 1) / 2] > time) {
      position = fill(position, (position - 1) / 2);
    }
    times[position] = time;
    slots[position] = slot;
  }

  /** The slot of the earliest timer. */
  int peek() {
    return slots[0];
  }

  /** Removes the earliest timer, and returns its slot. */
  public int poll() {
    int due = slots[0];
    size--;
    int position = 0;
    while (2 * position + 1 < size) {
      int child = 2 * position + 1;
      if (child + 1 < size && times[child + 1] < times[child]) {
        child++;
      }
      if (times[child] >= times[size]) {
        break;
      }
      position = fill(position, child);
    }
    fill(position, size);
    return due;
  }

  /** Moves an entry into the hole, and returns where the hole is now. */
  private int fill(int hole, int from) {
    times[hole] = times[from];
    slots[hole] = slots[from];
    return from;
  }
}
