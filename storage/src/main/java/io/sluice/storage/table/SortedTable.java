package io.sluice.storage.table;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.DataType;
import io.sluice.core.state.TimedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A bag of rows. New ones gather in the heap until a {@link Compactor} moves them to segments. A
 * row is removed by a mark on its position, so a scan merges nothing. For one thread at a time.
 */
public final class SortedTable implements TimedTable, AutoCloseable {
  /** The heap's rows are copied once the removed ones are the greater part, and hold this much. */
  private static final long LEAST_WASTE = 16 << 10;

  private static final long BYTES_PER_SEGMENT = 1024;

  final SortLayout layout;
  private final TableStore store;
  private final ColumnOrder key;
  private final ColumnOrder order;
  private final ColumnOrder range;

  private HeapRows fresh;

  /** Rows in the heap that are being written to segments. */
  private @Nullable HeapRows sealed;

  /** In the order of their lowest rows. */
  private List<SegmentRows> segments = List.of();

  private SegmentIndex index = new SegmentIndex(segments);
  private SegmentSet files = new SegmentSet(List.of());
  private long segmentBytes;

  /** Null once a segment has changed. */
  private @Nullable List<SegmentPart> segmentParts;

  /** No row in a segment has an earlier time. */
  private long earliestInSegments = Long.MAX_VALUE;

  private boolean hasSparseSegment;

  public SortedTable(SortLayout layout, TableStore store) {
    this.layout = layout;
    this.store = store;
    this.key = layout.byKey();
    this.order = layout.withinSegments();
    this.range = layout.acrossSegments();
    this.fresh = new HeapRows(layout);
  }

  /** A snapshot of just these rows. */
  public static TableSnapshot snapshotOf(SortLayout layout, Rows rows) {
    return new TableSnapshot(
        layout,
        List.of(),
        List.of(HeapRows.of(layout, rows).snapshot()),
        new SegmentSet(List.of()));
  }

  /** A table that goes on from a snapshot, in the layout which that has. */
  public static SortedTable restore(TableSnapshot saved, TableStore store) {
    SortedTable table = new SortedTable(saved.layout, store);
    table.setSegments(
        saved.segments.stream().map(part -> new SegmentRows(saved.layout, store, part)).toList());
    for (HeapPart part : saved.heaps) {
      Column[] columns = part.read(saved.layout.allColumns()).columnArray();
      for (int row = 0; row < part.size(); row++) {
        table.add(columns, row);
      }
    }
    return table;
  }

  @Override
  public void add(Column[] values, int row) {
    fresh.add(values, row);
  }

  /**
   * Removes one row that is equal in the columns of the order, if there is one. It may read the
   * disk.
   */
  @Override
  public boolean remove(Column[] values, int row) {
    return remove(values, row, (run, position) -> {});
  }

  /**
   * As {@link #remove}, and gives the row's values, of which there are none if it has no such row.
   */
  public List<@Nullable Object> take(Column[] values, int row) {
    List<@Nullable Object> taken = new ArrayList<>();
    remove(
        values,
        row,
        (run, position) -> {
          for (int column = 0; column < layout.fields().size(); column++) {
            DataType type = layout.fields().get(column).type();
            taken.add(
                run instanceof HeapRows heap
                    ? heap.columns()[column].box(position, type)
                    : run.page(column, position / run.pageRows())
                        .box(position % run.pageRows(), type));
          }
        });
    return taken;
  }

  /** Whether it has a row that is equal in the columns of the order. It may read the disk. */
  public boolean has(Column[] values, int row) {
    return find(values, row, (run, position) -> {});
  }

  /** False if no row has this time or an earlier one. */
  public boolean mayHaveThrough(long time) {
    return earliest() <= time;
  }

  @Override
  public long earliest() {
    long inHeap = Math.min(fresh.earliest(), sealed == null ? Long.MAX_VALUE : sealed.earliest());
    return Math.min(earliestInSegments, inHeap);
  }

  @Override
  public void forEach(Consumer<Rows> action) {
    try (TableSnapshot rows = snapshot()) {
      rows.parts().forEach(part -> action.accept(part.read(layout.allColumns())));
    }
  }

  /** Removes all rows up to a time. Whole segments go unread. */
  @Override
  public void dropThrough(long time) {
    if (mayHaveThrough(time)) {
      if (earliestInSegments <= time) {
        segments.forEach(segment -> segment.removeIfAllThrough(time));
      }
      expire(time, new ExpiredRows(layout, false));
    }
  }

  /** Removes about a batch of the rows up to a time, the oldest runs first, and gives them. */
  @Override
  public Rows takeThrough(long time) {
    ExpiredRows gone = new ExpiredRows(layout, true);
    expire(time, gone);
    return gone.rows();
  }

  /** Removes all rows. */
  public void clear() {
    fresh = new HeapRows(layout);
    sealed = null;
    setSegments(List.of());
  }

  public boolean isEmpty() {
    return segments.isEmpty() && sealed == null && fresh.size() == 0;
  }

  public TableSnapshot snapshot() {
    if (segmentParts == null) {
      segmentParts =
          segments.stream()
              .filter(segment -> segment.size() > 0)
              .map(SegmentRows::snapshot)
              .toList();
    }
    return new TableSnapshot(
        layout,
        segmentParts,
        sealed == null ? List.of(fresh.snapshot()) : List.of(sealed.snapshot(), fresh.snapshot()),
        files.retain());
  }

  /** The heap that it holds. With no data directory that includes its segments. */
  public long bytes() {
    return fresh.bytes() + (sealed == null ? 0 : sealed.bytes()) + segmentBytes;
  }

  @Override
  public void close() {
    clear();
  }

  HeapRows fresh() {
    return fresh;
  }

  @Nullable HeapRows sealed() {
    return sealed;
  }

  List<SegmentRows> segments() {
    return segments;
  }

  /** Whether removals may have left a segment sparse since the last call. */
  boolean takeSparseness() {
    boolean had = hasSparseSegment;
    hasSparseSegment = false;
    return had;
  }

  /** Sets the fresh rows aside, to be written. None may be set aside already. */
  void seal() {
    sealed = fresh;
    fresh = new HeapRows(layout);
  }

  /** Whether it still has these, as it does unless it has been cleared. */
  boolean has(List<? extends RowRun> runs) {
    return runs.stream().allMatch(run -> run.equals(sealed) || segments.contains(run));
  }

  void replace(List<? extends RowRun> old, List<SegmentRows> added) {
    if (sealed != null && old.contains(sealed)) {
      sealed = null;
    }
    // Equal rows stay in the order in which they came.
    List<SegmentRows> all = new ArrayList<>(segments);
    int place = all.indexOf(old.get(0));
    all.addAll(place < 0 ? all.size() : place, added);
    all.removeAll(old);
    all.sort((one, other) -> ColumnOrder.compare(one.sorted.lowest, other.sorted.lowest));
    setSegments(all);
  }

  private boolean remove(Column[] values, int row, ObjIntConsumer<RowRun> found) {
    return find(
        values,
        row,
        (run, position) -> {
          found.accept(run, position);
          run.remove(position);
          if (run instanceof SegmentRows segment) {
            segmentParts = null;
            hasSparseSegment |= segment.isSparse();
          } else {
            compactFresh();
          }
        });
  }

  private boolean find(Column[] values, int row, ObjIntConsumer<RowRun> found) {
    if (isFound(fresh, fresh.find(values, row), found)
        || (sealed != null && isFound(sealed, sealed.find(values, row), found))) {
      return true;
    }
    if (segments.isEmpty()) {
      return false;
    }
    @Nullable Object[] place = range.box(values, row);
    long keyHash = key.hash(values, row);
    for (SegmentRows segment : index.candidates(place)) {
      if (ColumnOrder.compare(place, segment.sorted.highest) <= 0
          && segment.sorted.mayHave(keyHash)
          && isFound(segment, segment.find(order, values, row), found)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isFound(RowRun run, int position, ObjIntConsumer<RowRun> found) {
    if (position != RowRun.NONE) {
      found.accept(run, position);
    }
    return position != RowRun.NONE;
  }

  private void expire(long time, ExpiredRows gone) {
    if (earliestInSegments <= time) {
      segmentParts = null;
      earliestInSegments = Long.MAX_VALUE;
      for (SegmentRows segment : segments) {
        expire(segment, time, gone);
        hasSparseSegment |= segment.isSparse();
        earliestInSegments = Math.min(earliestInSegments, segment.earliest());
      }
    }
    if (sealed != null) {
      expire(sealed, time, gone);
    }
    expire(fresh, time, gone);
    compactFresh();
  }

  private void expire(RowRun run, long time, ExpiredRows gone) {
    if (run.earliest() <= time && !gone.isFull()) {
      run.expire(layout, time, gone);
    }
  }

  private void compactFresh() {
    if (fresh.removedBytes() > Math.max(LEAST_WASTE, fresh.bytes() / 2)) {
      fresh = fresh.compacted();
    }
  }

  private void setSegments(List<SegmentRows> all) {
    SegmentSet old = files;
    segments = all;
    files = new SegmentSet(all.stream().map(segment -> segment.sorted).toList());
    old.release();
    index = new SegmentIndex(all);
    segmentParts = null;
    earliestInSegments = all.stream().mapToLong(SegmentRows::earliest).min().orElse(Long.MAX_VALUE);
    segmentBytes =
        all.stream()
            .mapToLong(
                segment ->
                    BYTES_PER_SEGMENT
                        + (store.isInHeap ? segment.sorted.segment.fileBytes() : 0)
                        + segment.limit() / Byte.SIZE)
            .sum();
  }
}
