package io.sluice.planner.finite;

import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.spi.Field;
import io.sluice.core.state.KeyCache;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.RowStore;
import io.sluice.core.state.SlotPool;
import io.sluice.planner.spill.RowBuffer;
import io.sluice.planner.spill.RowOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** For each partition a heap of its first rows, with the last of them on top. */
final class PartitionLeaders {
  private static final long BYTES_PER_PARTITION = 40;
  private static final long BYTES_PER_ROW = 16;

  private final LeadingRows.Spec spec;
  private final KeyTable partitions;
  private final KeyCache cache;
  private final RowStore rows;
  private int[][] heaps = new int[0][];
  private int[] sizes = new int[0];

  /** For each partition, a row with a greater {@link RowOrder#code} in the first key has lost. */
  private long[] worst = new long[0];

  /** For each stored row, its place among all that came. */
  private long[] positions = new long[0];

  private int stored;
  private ColumnBuilder @Nullable [] asked;

  PartitionLeaders(LeadingRows.Spec spec) {
    this.spec = spec;
    List<Field> key = Keys.fields(spec.fields(), spec.partition());
    partitions = new KeyTable(key);
    cache = new KeyCache(partitions, key);
    rows = new RowStore(RowBuffer.withTime(spec.fields()));
  }

  /** The positions of the rows count up from {@code first}. */
  void add(Batch batch, long first) {
    int size = batch.size();
    int[] slots = cache.add(Keys.columns(batch.rows(), spec.partition()), size);
    reserve();
    Column[] columns = RowBuffer.columnsOf(batch);
    SortKey key = spec.order().isEmpty() ? null : spec.order().get(0);
    // Later rows tend to have later times, so the best are met first and the others lose at once.
    int step = key != null && key.descending() ? -1 : 1;
    for (int row = step < 0 ? size - 1 : 0; ; row += step) {
      row = key == null ? row : nextContender(key, columns[key.column()], slots, row, size);
      if (row < 0 || row >= size) {
        break;
      }
      offer(slots[row], columns, row, first + row);
    }
  }

  /**
   * Whether the partition of a key of one column has all its rows, and they all sort before the
   * value.
   */
  boolean isSettled(@Nullable Object key, @Nullable Object value) {
    if (asked == null) {
      asked = ColumnBuilder.of(Keys.fields(spec.fields(), spec.partition()), 1);
    }
    asked[0].set(0, key);
    int partition = partitions.find(new Column[] {asked[0].build()}, 0);
    if (partition == SlotPool.NONE || sizes[partition] < spec.count()) {
      return false;
    }
    SortKey first = spec.order().get(0);
    Object last =
        rows.columns()[first.column()].box(
            heaps[partition][0], spec.fields().get(first.column()).type());
    return first.compare(last, value) < 0;
  }

  /** Gives the rows in the order of their positions, and with those. */
  void give(Consumer<Batch> output) {
    int[] order = RowArrays.stableOrder(positions, stored);
    List<Column> columns = new ArrayList<>(List.of(rows.columns()));
    columns.add(spec.fields().size(), new LongColumn(positions, null));
    Rows all = new Rows(stored, columns);
    for (int from = 0; from < stored; from += Batch.PREFERRED_SIZE) {
      int[] part = Arrays.copyOfRange(order, from, Math.min(stored, from + Batch.PREFERRED_SIZE));
      output.accept(RowBuffer.batchOf(all.gather(part, part.length)));
    }
  }

  long bytes() {
    return partitions.bytes()
        + BYTES_PER_PARTITION * partitions.size()
        + rows.bytes()
        + BYTES_PER_ROW * stored;
  }

  /** Skips the rows whose code alone shows that they have lost. */
  private int nextContender(SortKey key, Column values, int[] slots, int from, int size) {
    int step = key.descending() ? -1 : 1;
    int row = from;
    while (row >= 0
        && row < size
        && RowOrder.hasCode(values, row)
        && RowOrder.code(key, values, row) > worst[slots[row]]) {
      row += step;
    }
    return row;
  }

  private void offer(int partition, Column[] columns, int row, long position) {
    int size = sizes[partition];
    if (size < spec.count()) {
      heaps[partition] =
          size == 0 ? new int[1] : Ints.ensureCapacity(heaps[partition], size + 1, size / 2);
      positions = Longs.ensureCapacity(positions, stored + 1, stored);
      store(stored, columns, row, position);
      siftUp(heaps[partition], sizes[partition]++, stored++);
    } else {
      int last = heaps[partition][0];
      if (!comesBefore(columns, row, position, last)) {
        return;
      }
      rows.clear(last);
      store(last, columns, row, position);
      siftDown(heaps[partition], size, last);
    }
    if (sizes[partition] == spec.count() && !spec.order().isEmpty()) {
      SortKey key = spec.order().get(0);
      Column values = rows.columns()[key.column()];
      int last = heaps[partition][0];
      worst[partition] =
          RowOrder.hasCode(values, last) ? RowOrder.code(key, values, last) : Long.MAX_VALUE;
    }
  }

  private void store(int slot, Column[] columns, int row, long position) {
    rows.set(slot, columns, row);
    positions[slot] = position;
  }

  private void siftUp(int[] heap, int from, int slot) {
    int place = from;
    for (; place > 0 && comesBefore(heap[(place - 1) / 2], slot); place = (place - 1) / 2) {
      heap[place] = heap[(place - 1) / 2];
    }
    heap[place] = slot;
  }

  private void siftDown(int[] heap, int size, int slot) {
    int place = 0;
    for (int child = 1; child < size; child = 2 * place + 1) {
      int later = child + 1 < size && comesBefore(heap[child], heap[child + 1]) ? child + 1 : child;
      if (!comesBefore(slot, heap[later])) {
        break;
      }
      heap[place] = heap[later];
      place = later;
    }
    heap[place] = slot;
  }

  private boolean comesBefore(int slot, int other) {
    return comesBefore(rows.columns(), slot, positions[slot], other);
  }

  private boolean comesBefore(Column[] columns, int row, long position, int other) {
    int order = RowOrder.compare(spec.order(), columns, row, rows.columns(), other);
    return order != 0 ? order < 0 : position < positions[other];
  }

  private void reserve() {
    int known = sizes.length;
    if (partitions.size() > known) {
      int capacity = SlotPool.capacityFor(partitions.size() - 1);
      heaps = Arrays.copyOf(heaps, capacity);
      sizes = Arrays.copyOf(sizes, capacity);
      worst = Arrays.copyOf(worst, capacity);
      Arrays.fill(worst, known, capacity, Long.MAX_VALUE);
    }
  }
}
