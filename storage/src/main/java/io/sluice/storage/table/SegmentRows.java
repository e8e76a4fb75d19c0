package io.sluice.storage.table;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Column;
import java.util.BitSet;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table's segment, and which of its rows have been removed. For the table's thread. */
final class SegmentRows extends RowRun {
  final SortedSegment sorted;
  private final SortLayout layout;
  private final TableStore store;
  private BitSet removed;
  private int size;

  /** Whether a snapshot has {@link #removed}, which must then be copied before it changes. */
  private boolean shared = true;

  private long earliest;
  private long @Nullable [] earliestByPage;

  SegmentRows(SortLayout layout, TableStore store, SegmentPart part) {
    this.layout = layout;
    this.store = store;
    this.sorted = part.sorted();
    this.removed = part.removed();
    this.size = part.size();
    this.earliest =
        layout.time() == SortLayout.NO_TIME ? Long.MAX_VALUE : part.earliest(layout.time());
  }

  int size() {
    return size;
  }

  /** Whether most of its rows are gone. */
  boolean isSparse() {
    return 2 * size < limit();
  }

  /** The heap that the rows which are left would take. */
  long rowBytes() {
    return sorted.rowBytes * size / limit();
  }

  /** The position of a row that is equal in the table's order, or {@link #NONE}. */
  int find(ColumnOrder order, Column[] values, int row) {
    int page = sorted.firstPageFor(order.box(values, row));
    @Nullable Column[] read = new Column[layout.fields().size()];
    IntFunction<Column> columns =
        column -> {
          Column known = read[column];
          read[column] = known == null ? page(column, page) : known;
          return requireNonNull(read[column]);
        };
    int first = page * pageRows();
    int end = Math.min(pageRows(), limit() - first);
    int low = 0;
    for (int high = end; low < high; ) {
      int middle = (low + high) >>> 1;
      if (order.compare(columns, middle, values, row) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    // Of several equal rows, the first few may be gone.
    int position = removed.nextClearBit(first + low);
    boolean equal =
        position < limit()
            && order.compare(
                    position < first + end
                        ? columns
                        : column -> page(column, position / pageRows()),
                    position % pageRows(),
                    values,
                    row)
                == 0;
    return equal ? position : NONE;
  }

  /** Removes all its rows without reading them, if none is later than this. */
  void removeIfAllThrough(long time) {
    if (sorted
        .segment
        .statistics(layout.time())
        .filter(times -> times.nulls() == 0 && times.max() instanceof Long latest && latest <= time)
        .isPresent()) {
      removed = new BitSet();
      removed.set(0, limit());
      size = 0;
      earliest = Long.MAX_VALUE;
    }
  }

  @Override
  int limit() {
    return sorted.segment.rows();
  }

  @Override
  boolean isPresent(int position) {
    return !removed.get(position);
  }

  @Override
  void remove(int position) {
    if (shared) {
      // Not clone(), which may write to the original.
      BitSet own = new BitSet(limit());
      own.or(removed);
      removed = own;
      shared = false;
    }
    removed.set(position);
    size--;
  }

  @Override
  SegmentPart snapshot() {
    shared = true;
    return new SegmentPart(sorted, removed);
  }

  @Override
  int pageRows() {
    return sorted.segment.pageRows();
  }

  @Override
  long earliest() {
    return earliest;
  }

  @Override
  long[] earliestByPage() {
    if (earliestByPage == null) {
      earliestByPage =
          IntStream.range(0, (limit() - 1) / pageRows() + 1)
              .mapToLong(
                  page -> SortedSegment.earliest(sorted.segment.statistics(layout.time(), page)))
              .toArray();
    }
    return earliestByPage;
  }

  @Override
  void setEarliest(long time) {
    earliest = time;
  }

  @Override
  Column page(int column, int page) {
    return store.page(sorted.segment, column, page);
  }
}
