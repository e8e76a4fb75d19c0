package io.sluice.core.join;

import io.sluice.core.batch.Column;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotPool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Rows of either input that wait for the rest of their update, without being copied. */
final class InputRows {
  private final List<Column[]> columns = new ArrayList<>();
  private int[] rowsAndPorts = new int[0];

  void add(int port, Column[] input, int row) {
    int index = size();
    if (2 * index == rowsAndPorts.length) {
      rowsAndPorts = Arrays.copyOf(rowsAndPorts, 2 * SlotPool.capacityFor(index));
    }
    rowsAndPorts[2 * index] = row;
    rowsAndPorts[2 * index + 1] = port;
    columns.add(input);
  }

  /** Takes out the first row of the port that has these values, if there is one. */
  void remove(int port, Column[] input, int row) {
    for (int i = 0; i < size(); i++) {
      if (port(i) == port && Keys.equal(columns(i), row(i), input, row)) {
        columns.remove(i);
        System.arraycopy(rowsAndPorts, 2 * (i + 1), rowsAndPorts, 2 * i, 2 * (size() - i));
        return;
      }
    }
  }

  int size() {
    return columns.size();
  }

  Column[] columns(int index) {
    return columns.get(index);
  }

  int row(int index) {
    return rowsAndPorts[2 * index];
  }

  int port(int index) {
    return rowsAndPorts[2 * index + 1];
  }

  void clear() {
    columns.clear();
  }
}
