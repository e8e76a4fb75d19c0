package io.sluice.core.join;

import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotPool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Rows of either input that wait for the rest of their update, without being copied. */
final class InputRows {
  private final List<SideInput> inputs = new ArrayList<>();
  private int[] rowsAndKeys = new int[0];

  void add(SideInput input, int row, int keySlot) {
    int index = size();
    if (2 * index == rowsAndKeys.length) {
      rowsAndKeys = Arrays.copyOf(rowsAndKeys, 2 * SlotPool.capacityFor(index));
    }
    rowsAndKeys[2 * index] = row;
    rowsAndKeys[2 * index + 1] = keySlot;
    inputs.add(input);
  }

  /** Takes out the first row of the same port that has these values, if there is one. */
  void remove(SideInput input, int row, int keySlot) {
    for (int i = 0; i < size(); i++) {
      if (input(i).port == input.port
          && keySlot(i) == keySlot
          && Keys.equal(input(i).stored, row(i), input.stored, row)) {
        inputs.remove(i);
        System.arraycopy(rowsAndKeys, 2 * (i + 1), rowsAndKeys, 2 * i, 2 * (size() - i));
        return;
      }
    }
  }

  int size() {
    return inputs.size();
  }

  SideInput input(int index) {
    return inputs.get(index);
  }

  int row(int index) {
    return rowsAndKeys[2 * index];
  }

  int keySlot(int index) {
    return rowsAndKeys[2 * index + 1];
  }

  void clear() {
    inputs.clear();
  }
}
