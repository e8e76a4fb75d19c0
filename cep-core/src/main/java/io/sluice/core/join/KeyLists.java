package io.sluice.core.join;

import io.sluice.core.state.SlotPool;
import java.util.Arrays;

/**
 * For each key, the slots of one side's rows with their starts, linked both ways. {@link #END} is a
 * slot like any other, which starts after all, so that the ends of a list need no tests.
 */
final class KeyLists {
  /** Before the first row and after the last. No row has this slot. */
  static final int END = 0;

  /** For each key its first and its last slot. */
  private int[] ends = {};

  /** For each slot the one before and the one after. */
  private int[] links = new int[2];

  private long[] starts = {Long.MAX_VALUE};
  private long latest = Long.MIN_VALUE;

  /** Makes room for the keys whose slots are below the limit. */
  void reserve(int keyLimit) {
    if (2 * keyLimit > ends.length) {
      ends = Arrays.copyOf(ends, 2 * keyLimit);
    }
  }

  int first(int key) {
    return ends[2 * key];
  }

  int last(int key) {
    return ends[2 * key + 1];
  }

  int next(int slot) {
    return links[2 * slot + 1];
  }

  long start(int slot) {
    return starts[slot];
  }

  int size(int key) {
    int size = 0;
    for (int slot = first(key); slot != END; slot = next(slot)) {
      size++;
    }
    return size;
  }

  /** Puts the slot first if {@code previous} is {@link #END}. */
  void insertAfter(int key, int previous, int slot, long start) {
    if (slot >= starts.length) {
      starts = Arrays.copyOf(starts, SlotPool.capacityFor(slot));
      links = Arrays.copyOf(links, 2 * starts.length);
    }
    starts[slot] = start;
    latest = Math.max(latest, start);
    int following = previous == last(key) ? END : previous == END ? first(key) : next(previous);
    link(key, previous, slot);
    link(key, slot, following);
  }

  void remove(int key, int slot) {
    link(key, previous(slot), next(slot));
  }

  /** The first row that starts at or after the time, in a list that is in order of time. */
  int firstFrom(int key, long time) {
    int slot = first(key);
    if (start(slot) >= time) {
      return slot;
    }
    // Mostly the oldest row alone has just gone out of reach.
    slot = next(slot);
    return start(slot) >= time ? slot : next(lastBefore(key, time));
  }

  /**
   * The last row that starts before the time, in a list that is in order of time. It is searched
   * from the nearer end, since one input may be far ahead.
   */
  int lastBefore(int key, long time) {
    int slot = last(key);
    if (latest < time || slot == END || start(slot) < time) {
      return slot;
    }
    int first = first(key);
    if (time - start(first) < start(slot) - time) {
      for (slot = first; start(slot) < time; ) {
        slot = next(slot);
      }
      return previous(slot);
    }
    while (slot != END && start(slot) >= time) {
      slot = previous(slot);
    }
    return slot;
  }

  private int previous(int slot) {
    return links[2 * slot];
  }

  /** Whether a list is empty cannot be predicted, so this does without branches. */
  private void link(int key, int before, int after) {
    links[2 * before + 1] = after;
    links[2 * after] = before;
    ends[2 * key] = ifEnd(before, after, ends[2 * key]);
    ends[2 * key + 1] = ifEnd(after, before, ends[2 * key + 1]);
  }

  private static int ifEnd(int slot, int then, int otherwise) {
    int mask = (slot - 1) >> (Integer.SIZE - 1);
    return (then & mask) | (otherwise & ~mask);
  }
}
