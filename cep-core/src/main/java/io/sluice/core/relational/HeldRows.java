package io.sluice.core.relational;

import io.sluice.core.batch.Column;
import io.sluice.core.state.SlotPool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Rows of the input that wait for the rest of their update or their ties, without being copied. */
final class HeldRows {

  private final List<Column[]> columns = new ArrayList<>();
  private int[] rowsAndPartitions = new int[0];

  void add(Column[] input, int row, int partition) {
    int index = size();
    if (2 * index == rowsAndPartitions.length) {
      rowsAndPartitions = Arrays.copyOf(rowsAndPartitions, 2 * SlotPool.capacityFor(index));
    }
    rowsAndPartitions[2 * index] = row;
    rowsAndPartitions[2 * index + 1] = partition;
    columns.add(input);
  }

  int size() {
    return columns.size();
  }

  Column[] columns(int index) {
    return columns.get(index);
  }

  int row(int index) {
    return rowsAndPartitions[2 * index];
  }

  int partition(int index) {
    return rowsAndPartitions[2 * index + 1];
  }

  void clear() {
    columns.clear();
  }
}
