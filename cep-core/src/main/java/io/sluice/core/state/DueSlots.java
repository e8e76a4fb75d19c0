package io.sluice.core.state;

import io.sluice.core.operator.Operator;
import java.util.Arrays;

/**
 * As {@link Timers}, for times that mostly come in ascending order. Those wait in a queue, at a
 * cost that does not grow with their number, and only the others in a heap.
 */
public final class DueSlots {
  private final Timers outOfOrder = new Timers();

  /** Rings whose length is a power of two. */
  private long[] times = new long[2];

  private int[] slots = new int[2];
  private int head;
  private int size;
  private long latest;
  private long earliest = Operator.NO_DEADLINE;

  /** The earliest time, or {@link Operator#NO_DEADLINE}. */
  public long earliest() {
    return earliest;
  }

  public boolean isDue(long time) {
    return earliest <= time && earliest != Operator.NO_DEADLINE;
  }

  /** The time must be less than {@link Operator#NO_DEADLINE}. */
  public void add(long time, int slot) {
    earliest = Math.min(earliest, time);
    if (time < latest && size > 0) {
      outOfOrder.add(time, slot);
      return;
    }
    if (size == times.length) {
      grow();
    }
    int tail = (head + size++) & (times.length - 1);
    times[tail] = time;
    slots[tail] = slot;
    latest = time;
  }

  /** The slot of the earliest timer. */
  public int peek() {
    return isNextInQueue() ? slots[head] : outOfOrder.peek();
  }

  /** Removes the earliest timer, and returns its slot. */
  public int poll() {
    int slot;
    if (isNextInQueue()) {
      slot = slots[head];
      head = (head + 1) & (times.length - 1);
      size--;
    } else {
      slot = outOfOrder.poll();
    }
    earliest = Math.min(size == 0 ? Operator.NO_DEADLINE : times[head], outOfOrder.earliest());
    return slot;
  }

  private boolean isNextInQueue() {
    return size > 0 && times[head] == earliest;
  }

  /** The entries that had wrapped around move to behind the others. */
  private void grow() {
    times = Arrays.copyOf(times, 2 * size);
    slots = Arrays.copyOf(slots, 2 * size);
    System.arraycopy(times, 0, times, size, head);
    System.arraycopy(slots, 0, slots, size, head);
  }
}
