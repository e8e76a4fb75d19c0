package io.sluice.core.aggregate;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.spi.DataType;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** COLLECT. */
final class CollectedValues extends Accumulators {
  private static final int BYTES_PER_LIST = 48;

  private final int argument;
  private final DataType type;
  private final List<@Nullable List<Object>> lists = new ArrayList<>();
  private long bytes;

  CollectedValues(int argument, DataType type) {
    super(BYTES_PER_LIST, Removal.MERGE_ALL);
    this.argument = argument;
    this.type = type;
  }

  @Override
  void grow(int capacity) {
    lists.addAll(Collections.nCopies(capacity - lists.size(), null));
  }

  @Override
  long heapBytes() {
    return bytes;
  }

  @Override
  void add(int slot, Column[] input, int row) {
    append(slot, input[argument].box(row, type));
  }

  private void append(int slot, @Nullable Object value) {
    if (value == null) {
      return;
    }
    List<Object> list = lists.get(slot);
    if (list == null) {
      list = new ArrayList<>(1);
      lists.set(slot, list);
    }
    list.add(value);
    bytes += ValueSizes.estimate(value);
  }

  private List<Object> valuesOf(int slot) {
    List<Object> list = lists.get(slot);
    return list == null ? List.of() : list;
  }

  @Override
  void merge(int slot, Accumulators other, int otherSlot) {
    for (Object value : ((CollectedValues) other).valuesOf(otherSlot)) {
      append(slot, value);
    }
  }

  @Override
  void clear(int slot) {
    for (Object value : valuesOf(slot)) {
      bytes -= ValueSizes.estimate(value);
    }
    lists.set(slot, null);
  }

  @Override
  void result(int slot, ColumnBuilder target, int row) {
    target.setObject(row, Collections.unmodifiableList(new ArrayList<>(valuesOf(slot))));
  }

  @Override
  void write(int slot, StateWriter state) {
    state.writeValue(valuesOf(slot));
  }

  @Override
  void read(int slot, StateReader state) {
    state.readList().forEach(value -> append(slot, value));
  }
}
