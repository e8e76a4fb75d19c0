package io.sluice.storage.table;

import io.sluice.core.batch.Column;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotLists;
import io.sluice.core.state.SlotPool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds all rows of a table that have a key, which many rows may share. The table has no time, and
 * its key is its first columns. For the table's thread.
 */
public final class KeySearch {
  private final SortedTable table;
  private final SortLayout layout;
  private final ColumnOrder key;
  private List<HeapIndex> heaps = List.of();
  private List<SegmentRows> segments = List.of();
  private SegmentIndex index = new SegmentIndex(segments);

  public KeySearch(SortedTable table) {
    this.table = table;
    this.layout = table.layout;
    this.key = layout.byKey();
  }

  /** Gives each row as some columns and its number in those, in no order. It may read the disk. */
  public void find(Column[] values, int row, ObjIntConsumer<Column[]> found) {
    follow();
    for (HeapIndex heap : heaps) {
      heap.find(values, row, found);
    }
    if (segments.isEmpty()) {
      return;
    }
    @Nullable Object[] wanted = key.box(values, row);
    long hash = key.hash(values, row);
    int next = firstNot(segments.size(), at -> compare(segments.get(at).sorted.lowest, wanted) < 0);
    // The segments that begin before the key and may reach it, and then those that begin with it.
    List<SegmentRows> candidates =
        new ArrayList<>(
            next == 0 ? List.of() : index.candidates(segments.get(next - 1).sorted.lowest));
    while (next < segments.size() && compare(segments.get(next).sorted.lowest, wanted) == 0) {
      candidates.add(segments.get(next++));
    }
    for (SegmentRows segment : candidates) {
      if (compare(segment.sorted.highest, wanted) >= 0 && segment.sorted.mayHave(hash)) {
        find(segment, segment.sorted.firstPageFor(wanted), values, row, found);
      }
    }
  }

  /** Lets go of the rows that the table no longer has in the heap, and gives the heap it holds. */
  public long bytes() {
    follow();
    long bytes = 0;
    for (HeapIndex heap : heaps) {
      bytes += heap.bytes();
    }
    return bytes;
  }

  @SuppressWarnings("ReferenceEquality")
  private void follow() {
    HeapRows sealed = table.sealed();
    if (heaps.size() != (sealed == null ? 1 : 2)
        || heaps.get(0).rows != table.fresh()
        || (sealed != null && heaps.get(1).rows != sealed)) {
      heaps =
          Stream.concat(Stream.of(table.fresh()), Stream.ofNullable(sealed))
              .map(
                  rows ->
                      heaps.stream()
                          .filter(known -> known.rows == rows)
                          .findAny()
                          .orElseGet(() -> new HeapIndex(rows)))
              .toList();
    }
    if (segments != table.segments()) {
      segments = table.segments();
      index = new SegmentIndex(segments);
    }
  }

  private void find(
      SegmentRows segment,
      int firstPage,
      Column[] values,
      int row,
      ObjIntConsumer<Column[]> found) {
    int pageRows = segment.pageRows();
    for (int page = firstPage; (long) page * pageRows < segment.limit(); page++) {
      int size = Math.min(pageRows, segment.limit() - page * pageRows);
      Column[] columns = new Column[layout.fields().size()];
      int unread = 0;
      for (; unread < layout.key().size(); unread++) {
        columns[unread] = segment.page(unread, page);
      }
      for (int at = firstNot(size, each -> key.compare(columns, each, values, row) < 0);
          at < size;
          at++) {
        if (key.compare(columns, at, values, row) != 0) {
          return;
        }
        if (segment.isPresent(page * pageRows + at)) {
          for (; unread < columns.length; unread++) {
            columns[unread] = segment.page(unread, page);
          }
          found.accept(columns, at);
        }
      }
    }
  }

  /** Compares a row in the table's order with a key. */
  private static int compare(@Nullable Object[] row, @Nullable Object[] wanted) {
    return ColumnOrder.compare(Arrays.copyOf(row, wanted.length), wanted);
  }

  /** The first number that fails a test which only the lowest ones pass, or the size. */
  private static int firstNot(int size, IntPredicate test) {
    int low = 0;
    for (int high = size; low < high; ) {
      int middle = (low + high) >>> 1;
      if (test.test(middle)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** The positions of a memtable's rows by their keys. It catches up when it is asked. */
  private final class HeapIndex {
    private final HeapRows rows;
    private final KeyTable keys = new KeyTable(Keys.fields(layout.fields(), layout.key()));
    private final SlotLists positions = new SlotLists();
    private int indexed;

    HeapIndex(HeapRows rows) {
      this.rows = rows;
    }

    void find(Column[] values, int row, ObjIntConsumer<Column[]> found) {
      if (indexed < rows.limit()) {
        Column[] stored = key.pick(rows.columns());
        for (; indexed < rows.limit(); indexed++) {
          if (rows.isPresent(indexed)) {
            positions.append(keys.add(stored, indexed), indexed);
          }
        }
      }
      int list = keys.find(key.pick(values), row);
      for (int at = list == SlotPool.NONE ? list : positions.first(list); at != SlotPool.NONE; ) {
        int next = positions.next(at);
        if (rows.isPresent(at)) {
          found.accept(rows.columns(), at);
        } else {
          positions.remove(list, at);
        }
        at = next;
      }
    }

    long bytes() {
      return keys.bytes() + 3L * Integer.BYTES * keys.size() + 2L * Integer.BYTES * indexed;
    }
  }
}
