package io.sluice.storage.table;

import com.google.common.primitives.Ints;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.state.Keys;
import io.sluice.core.state.RowStore;
import io.sluice.core.state.SecretHash;
import io.sluice.core.state.SlotPool;
import java.util.Arrays;
import java.util.List;

/**
 * The newest rows of a table, in the order in which they came: its memtable. Rows are only appended
 * or stamped as removed, so a snapshot costs nothing and is read while the table goes on.
 */
final class HeapRows extends RowRun {
  private static final int BYTES_PER_ROW = 7 * Integer.BYTES;
  private static final int PAGE_ROWS = 256;

  private final SortLayout layout;
  private final ColumnOrder order;
  private final int firstColumn;
  private final RowStore rows;
  private final HashChains byFirstHash = new HashChains();
  private int[] removedAt = {};
  private int[] firstHashes = {};
  private int[] sizes = {};
  private long[] earliestByPage = {};
  private long earliest = Long.MAX_VALUE;
  private int limit;
  private int removals;
  private long removedBytes;

  // The rows that it had at the last checkpoint, and what has become of them and the later ones.
  private int oldLimit;
  private int oldRowsLeft;
  private long recentRemovals;

  // A hash table of the first `indexed` rows, which holds their positions plus one.
  private int[] buckets = {};
  private int[] chains = {};
  private int[] hashes = {};
  private int indexed;

  /** Whether rows have collided, so that it no longer takes their quick hashes. */
  private boolean hardened;

  HeapRows(SortLayout layout) {
    this.layout = layout;
    this.order = layout.withinSegments();
    this.firstColumn = layout.order().get(0);
    this.rows = new RowStore(layout.fields());
  }

  static HeapRows of(SortLayout layout, Rows some) {
    HeapRows heap = new HeapRows(layout);
    Column[] columns = some.columnArray();
    for (int row = 0; row < some.size(); row++) {
      heap.add(columns, row);
    }
    return heap;
  }

  int size() {
    return limit - removals;
  }

  long bytes() {
    return rows.bytes() + (long) BYTES_PER_ROW * limit;
  }

  /** What the rows that are gone still hold. */
  long removedBytes() {
    return removedBytes;
  }

  Column[] columns() {
    return rows.columns();
  }

  void add(Column[] values, int row) {
    if (limit == removedAt.length) {
      grow(SlotPool.capacityFor(limit));
    }
    long before = rows.bytes();
    rows.set(limit, values, row);
    sizes[limit] = Ints.saturatedCast(rows.bytes() - before + BYTES_PER_ROW);
    firstHashes[limit] = Keys.hash(values[firstColumn], row);
    if (layout.time() != SortLayout.NO_TIME) {
      long time = SortLayout.timeAt(values[layout.time()], row);
      int page = limit / PAGE_ROWS;
      earliestByPage[page] = limit % PAGE_ROWS == 0 ? time : Math.min(earliestByPage[page], time);
      earliest = Math.min(earliest, time);
    }
    limit++;
  }

  /** The position of a row that is equal in the table's order, or {@link #NONE}. */
  int find(Column[] values, int row) {
    if (size() == 0) {
      return NONE;
    }
    index();
    int hash = hash(order.pick(values), row);
    int collisions = 0;
    int bucket = hash & (buckets.length - 1);
    for (int previous = NONE, at = buckets[bucket] - 1; at != NONE; at = chains[at] - 1) {
      if (isPresent(at)) {
        if (hashes[at] == hash) {
          if (order.compare(rows.columns(), at, values, row) == 0) {
            return at;
          }
          if (++collisions >= SecretHash.MOST_COLLISIONS && !hardened) {
            harden();
            return find(values, row);
          }
        }
        previous = at;
      } else if (previous == NONE) {
        buckets[bucket] = chains[at];
      } else {
        chains[previous] = chains[at];
      }
    }
    return NONE;
  }

  /** The same rows, without the room of those that are gone. */
  HeapRows compacted() {
    HeapRows copy = new HeapRows(layout);
    copy.hardened = hardened;
    for (int position = 0; position < limit; position++) {
      if (isPresent(position)) {
        copy.add(rows.columns(), position);
      }
    }
    if (isSearched()) {
      copy.index();
    }
    copy.oldLimit = oldRowsLeft;
    copy.oldRowsLeft = oldRowsLeft;
    copy.recentRemovals = recentRemovals;
    return copy;
  }

  /** Whether most rows have stayed since the last checkpoint, or few are replaced at all. */
  boolean isMostlyAtRest() {
    return 2 * oldRowsLeft > size() || 2 * recentRemovals < size();
  }

  boolean isSearched() {
    return indexed > 0;
  }

  void noteCheckpoint() {
    oldLimit = limit;
    oldRowsLeft = size();
    recentRemovals = 0;
  }

  @Override
  int limit() {
    return limit;
  }

  @Override
  boolean isPresent(int position) {
    return removedAt[position] == 0;
  }

  @Override
  void remove(int position) {
    removedAt[position] = ++removals;
    removedBytes += sizes[position];
    oldRowsLeft -= position < oldLimit ? 1 : 0;
    recentRemovals++;
  }

  @Override
  HeapPart snapshot() {
    return new HeapPart(
        new Rows(limit, List.of(rows.columns())), removedAt, removals, firstHashes, byFirstHash);
  }

  @Override
  int pageRows() {
    return PAGE_ROWS;
  }

  @Override
  long earliest() {
    return earliest;
  }

  @Override
  long[] earliestByPage() {
    return earliestByPage;
  }

  @Override
  void setEarliest(long time) {
    earliest = time;
  }

  @Override
  Column page(int column, int page) {
    return rows.columns()[column].slice(page * PAGE_ROWS, Math.min(limit, (page + 1) * PAGE_ROWS));
  }

  /** Only a table in which rows are looked for pays for this. */
  private void index() {
    if (buckets.length < removedAt.length) {
      buckets = new int[removedAt.length];
      chains = new int[removedAt.length];
      hashes = Arrays.copyOf(hashes, removedAt.length);
      for (int position = 0; position < indexed; position++) {
        link(position);
      }
    }
    if (indexed < limit) {
      Column[] key = order.pick(rows.columns());
      for (; indexed < limit; indexed++) {
        hashes[indexed] = hash(key, indexed);
        link(indexed);
      }
    }
  }

  private int hash(Column[] key, int row) {
    return hardened ? SecretHash.of(key, row) : SecretHash.quick(key, row);
  }

  private void harden() {
    hardened = true;
    indexed = 0;
    Arrays.fill(buckets, 0);
  }

  private void link(int position) {
    int bucket = hashes[position] & (buckets.length - 1);
    chains[position] = buckets[bucket];
    buckets[bucket] = position + 1;
  }

  private void grow(int capacity) {
    removedAt = Arrays.copyOf(removedAt, capacity);
    firstHashes = Arrays.copyOf(firstHashes, capacity);
    sizes = Arrays.copyOf(sizes, capacity);
    earliestByPage = Arrays.copyOf(earliestByPage, capacity / PAGE_ROWS + 1);
  }
}
