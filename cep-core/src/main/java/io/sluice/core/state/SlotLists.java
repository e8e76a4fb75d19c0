package io.sluice.core.state;

import java.util.Arrays;

/** Numbered lists of slots, linked both ways. A slot is in at most one of them. */
public final class SlotLists {
  private static final int NONE = SlotPool.NONE;
  private static final int STRIDE = 3;
  private static final int FIRST = 1;
  private static final int LAST = 2;

  /** For each list its size and its two ends. */
  private int[] heads = new int[0];

  /** For each slot the one before and the one after. */
  private int[] links = new int[0];

  public int size(int list) {
    return STRIDE * list < heads.length ? heads[STRIDE * list] : 0;
  }

  /** This and the other ways to a slot give {@link SlotPool#NONE} where there is none. */
  public int first(int list) {
    return size(list) == 0 ? NONE : heads[STRIDE * list + FIRST];
  }

  public int last(int list) {
    return size(list) == 0 ? NONE : heads[STRIDE * list + LAST];
  }

  public int previous(int slot) {
    return links[2 * slot];
  }

  public int next(int slot) {
    return links[2 * slot + 1];
  }

  public void append(int list, int slot) {
    insertAfter(list, last(list), slot);
  }

  /** Puts the slot first if {@code previous} is {@link SlotPool#NONE}. */
  public void insertAfter(int list, int previous, int slot) {
    int following = previous == NONE ? first(list) : next(previous);
    if (STRIDE * list >= heads.length) {
      heads = Arrays.copyOf(heads, STRIDE * SlotPool.capacityFor(list));
    }
    if (2 * slot >= links.length) {
      links = Arrays.copyOf(links, 2 * SlotPool.capacityFor(slot));
    }
    link(list, previous, slot);
    link(list, slot, following);
    heads[STRIDE * list]++;
  }

  public void remove(int list, int slot) {
    link(list, previous(slot), next(slot));
    heads[STRIDE * list]--;
  }

  private void link(int list, int before, int after) {
    if (before == NONE) {
      heads[STRIDE * list + FIRST] = after;
    } else {
      links[2 * before + 1] = after;
    }
    if (after == NONE) {
      heads[STRIDE * list + LAST] = before;
    } else {
      links[2 * after] = before;
    }
  }
}
