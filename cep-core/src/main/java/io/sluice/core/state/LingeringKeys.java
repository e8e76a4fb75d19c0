package io.sluice.core.state;

import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;

/**
 * Removes the keys of a table that have no state any more, in sweeps. Most such keys come back
 * soon, and until a sweep the slots that were looked up for a whole batch stay valid.
 */
public final class LingeringKeys {
  private static final int MOST_KEYS_PER_USE = 2;

  private final KeyTable keys;
  private boolean[] listed = new boolean[0];

  /** The table's slots, so that a sweep costs no more for its having once been larger. */
  private int[] slots = new int[0];

  private int size;

  public LingeringKeys(KeyTable keys) {
    this.keys = keys;
  }

  /** Must be shown every slot that the table gives out. {@link SlotPool#NONE} is passed over. */
  public void note(int[] given, int count) {
    for (int i = 0; i < count && size < keys.size(); i++) {
      note(given[i]);
    }
  }

  public void note(int slot) {
    if (slot >= listed.length) {
      listed = Arrays.copyOf(listed, SlotPool.capacityFor(slot));
    }
    if (slot != SlotPool.NONE && !listed[slot]) {
      listed[slot] = true;
      if (size == slots.length) {
        slots = Arrays.copyOf(slots, SlotPool.capacityFor(size));
      }
      slots[size++] = slot;
    }
  }

  /**
   * Removes the idle keys, if they are sure to be the greater part.
   *
   * @param uses no less than the number of keys that are not idle, such as that of the rows held
   * @param removed is told each slot that has become free
   */
  public void sweep(long uses, IntPredicate isIdle, IntConsumer removed) {
    if (size <= MOST_KEYS_PER_USE * uses) {
      return;
    }
    int kept = 0;
    for (int i = 0; i < size; i++) {
      int slot = slots[i];
      if (isIdle.test(slot)) {
        listed[slot] = false;
        keys.remove(slot);
        removed.accept(slot);
      } else {
        slots[kept++] = slot;
      }
    }
    size = kept;
  }
}
