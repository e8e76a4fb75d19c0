package io.sluice.core.aggregate;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.operator.BatchLimit;
import io.sluice.core.spi.DataType;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.work.YieldPoint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** COLLECT. */
final class CollectedValues extends Accumulators {
  private static final int BYTES_PER_LIST = 48;

  private static final int BYTES_PER_ENTRY = 24;

  private record Entry(Object value, long time) {
    long bytes() {
      return BYTES_PER_ENTRY + ValueSizes.estimate(value);
    }
  }

  private final int argument;
  private final DataType type;
  private final BatchLimit limit;
  private final List<@Nullable List<Entry>> lists = new ArrayList<>();
  private long bytes;
  private long @Nullable [] rowTimes;

  CollectedValues(int argument, DataType type, BatchLimit limit) {
    super(BYTES_PER_LIST, Removal.MERGE_ALL);
    this.limit = limit;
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
  void useTimes(long @Nullable [] times) {
    rowTimes = times;
  }

  @Override
  void add(int slot, Column[] input, int row) {
    Object value = input[argument].box(row, type);
    if (value != null) {
      append(slot, new Entry(value, rowTimes == null ? NO_TIME : rowTimes[row]));
    }
  }

  private void append(int slot, Entry entry) {
    List<Entry> list = lists.get(slot);
    if (list == null) {
      list = new ArrayList<>(1);
      lists.set(slot, list);
    }
    list.add(entry);
    bytes += entry.bytes();
  }

  private List<Entry> entriesOf(int slot) {
    List<Entry> list = lists.get(slot);
    return list == null ? List.of() : list;
  }

  @Override
  void merge(int slot, Accumulators other, int otherSlot) {
    for (Entry entry : ((CollectedValues) other).entriesOf(otherSlot)) {
      append(slot, entry);
    }
  }

  @Override
  void clear(int slot) {
    for (Entry entry : entriesOf(slot)) {
      bytes -= entry.bytes();
    }
    lists.set(slot, null);
  }

  @Override
  void result(int slot, ColumnBuilder target, int row) {
    YieldPoint.current().pass();
    limit.fit(1, (long) Integer.BYTES * entriesOf(slot).size());
    target.setObject(
        row,
        entriesOf(slot).stream()
            .sorted(Comparator.comparingLong(Entry::time))
            .map(Entry::value)
            .toList());
  }

  /** The values; and if they have times, a NULL and those. */
  @Override
  void write(int slot, StateWriter state) {
    List<Entry> entries = entriesOf(slot);
    List<@Nullable Object> saved = new ArrayList<>();
    entries.forEach(entry -> saved.add(entry.value));
    if (entries.stream().anyMatch(entry -> entry.time != NO_TIME)) {
      saved.add(null);
      entries.forEach(entry -> saved.add(entry.time));
    }
    state.writeValue(saved);
  }

  @Override
  void read(int slot, StateReader state) {
    List<?> saved = state.readList();
    int count = (int) saved.stream().takeWhile(Objects::nonNull).count();
    for (int index = 0; index < count; index++) {
      append(
          slot,
          new Entry(
              saved.get(index),
              count == saved.size() ? NO_TIME : (Long) saved.get(count + 1 + index)));
    }
  }
}
