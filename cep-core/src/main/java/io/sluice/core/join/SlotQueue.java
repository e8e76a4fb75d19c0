package io.sluice.core.join;

import java.util.Arrays;

/** Slots, first in and first out. */
final class SlotQueue {
  /** A ring whose length is a power of two. */
  private int[] slots = new int[2];

  private int head;
  private int size;

  int size() {
    return size;
  }

  void add(int slot) {
    if (size == slots.length) {
      slots = Arrays.copyOf(slots, 2 * size);
      System.arraycopy(slots, 0, slots, size, head);
    }
    slots[(head + size++) & (slots.length - 1)] = slot;
  }

  int get(int index) {
    return slots[(head + index) & (slots.length - 1)];
  }

  int poll() {
    int slot = slots[head];
    head = (head + 1) & (slots.length - 1);
    size--;
    return slot;
  }
}
