package io.sluice.core.state;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Rows that wait for the rest of their update or their ties, without being copied. Each is its
 * input, its number there, and the slot of its key.
 */
public final class HeldRows<T> {
  private final List<T> inputs = new ArrayList<>();
  private int[] rowsAndKeys = new int[0];

  public void add(T input, int row, int keySlot) {
    int index = size();
    if (2 * index == rowsAndKeys.length) {
      rowsAndKeys = Arrays.copyOf(rowsAndKeys, 2 * SlotPool.capacityFor(index));
    }
    rowsAndKeys[2 * index] = row;
    rowsAndKeys[2 * index + 1] = keySlot;
    inputs.add(input);
  }

  public void remove(int index) {
    inputs.remove(index);
    System.arraycopy(rowsAndKeys, 2 * (index + 1), rowsAndKeys, 2 * index, 2 * (size() - index));
  }

  public int size() {
    return inputs.size();
  }

  public T input(int index) {
    return inputs.get(index);
  }

  public int row(int index) {
    return rowsAndKeys[2 * index];
  }

  public int keySlot(int index) {
    return rowsAndKeys[2 * index + 1];
  }

  public void clear() {
    inputs.clear();
  }
}
