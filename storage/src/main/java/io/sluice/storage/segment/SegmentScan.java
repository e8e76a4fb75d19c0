package io.sluice.storage.segment;

import com.google.common.collect.Iterators;
import com.google.common.primitives.ImmutableIntArray;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnStorage;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.scan.ColumnStatistics;
import io.sluice.core.scan.ColumnTest;
import io.sluice.core.scan.CompositeSplit;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import io.sluice.core.spi.DataType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Some columns of a segment, as splits that are cut into pages.
 *
 * @param types one for each column of the scan
 * @param places where each is in the segment, or {@link #ABSENT} if it is all NULL
 * @param timePlace the column with the rows' times, or {@link #ABSENT} if those are 0
 * @param removed rows that are left out. Nobody changes it.
 */
public record SegmentScan(
    Segment segment,
    List<DataType> types,
    ImmutableIntArray places,
    int timePlace,
    BitSet removed) {
  public static final int ABSENT = -1;

  /** Never written to. */
  private static final long[] NO_TIMES = new long[2 * Batch.PREFERRED_SIZE];

  /** Of all its rows. */
  public SegmentScan(
      Segment segment, List<DataType> types, ImmutableIntArray places, int timePlace) {
    this(segment, types, places, timePlace, new BitSet(0));
  }

  /** A range of the rows. */
  public Split split(int from, int to) {
    return from / segment.pageRows() == (to - 1) / segment.pageRows()
        ? new PageSplit(this, from, to)
        : new Pages(this, from, to);
  }

  /** False if the segment's statistics show that no row passes. Does not read the file. */
  public boolean mayPass(ScanFilter filter) {
    return filter.mayPass(this::statistics);
  }

  private Optional<ColumnStatistics> statistics(int column) {
    return place(column) == ABSENT
        ? absent(column, segment.rows())
        : segment.statistics(place(column));
  }

  private Optional<ColumnStatistics> statistics(int column, int page) {
    return place(column) == ABSENT
        ? absent(column, segment.rowsOf(page))
        : segment.statistics(place(column), page);
  }

  private static Optional<ColumnStatistics> absent(int column, int rows) {
    return column == Split.ROWTIME
        ? Optional.empty()
        : Optional.of(new ColumnStatistics(rows, null, null));
  }

  private int presentIn(int from, int to) {
    return to - from - (hasAll(from, to) ? 0 : removed.get(from, to).cardinality());
  }

  private boolean hasAll(int from, int to) {
    int first = removed.nextSetBit(from);
    return first < 0 || first >= to;
  }

  private int place(int column) {
    return column == Split.ROWTIME ? timePlace : places.get(column);
  }

  private static final class Pages extends CompositeSplit {
    private final SegmentScan scan;
    private final int from;
    private final int to;

    Pages(SegmentScan scan, int from, int to) {
      this.scan = scan;
      this.from = from;
      this.to = to;
    }

    @Override
    public OptionalLong rows() {
      return OptionalLong.of(scan.presentIn(from, to));
    }

    @Override
    public Optional<ColumnStatistics> statistics(int column) {
      return to - from == scan.segment.rows() && scan.removed.isEmpty()
          ? scan.statistics(column)
          : Optional.empty();
    }

    @Override
    protected List<Split> partsPassing(ScanFilter filter) {
      List<Split> pages = new ArrayList<>();
      int size = scan.segment.pageRows();
      for (int page = from / size; page * size < to; page++) {
        int number = page;
        if (filter.mayPass(column -> scan.statistics(column, number))) {
          pages.add(
              new PageSplit(scan, Math.max(from, page * size), Math.min(to, (page + 1) * size)));
        }
      }
      for (ColumnTest test : pages.size() > 1 ? filter.tests() : List.<ColumnTest>of()) {
        int place = scan.place(test.column());
        if (place != ABSENT && !scan.segment.mayPass(place, test)) {
          return List.of();
        }
      }
      return pages;
    }
  }

  private record PageSplit(SegmentScan scan, int from, int to) implements Split {
    @Override
    public OptionalLong rows() {
      return OptionalLong.of(scan.presentIn(from, to));
    }

    @Override
    public Optional<ColumnStatistics> statistics(int column) {
      return to - from == scan.segment.rowsOf(page()) && scan.hasAll(from, to)
          ? scan.statistics(column, page())
          : Optional.empty();
    }

    @Override
    public Iterator<Batch> read(ScanFilter filter, boolean timed) {
      PageRead read = new PageRead(scan, page());
      int first = page() * scan.segment.pageRows();
      if (!read.select(filter, from - first, to - first)) {
        return Collections.emptyIterator();
      }
      List<Column> columns = new ArrayList<>(scan.types.size());
      for (int column = 0; column < scan.types.size(); column++) {
        columns.add(read.selected(column));
      }
      long[] starts =
          (timed && scan.timePlace != ABSENT) || read.count > NO_TIMES.length
              ? ((LongColumn) read.selected(ROWTIME)).values()
              : NO_TIMES;
      return Iterators.singletonIterator(new Batch(new Rows(read.count, columns), starts));
    }

    private int page() {
      return from / scan.segment.pageRows();
    }
  }

  /** Decodes the tested columns first, and the others only if a row is left. */
  private static final class PageRead {
    private final SegmentScan scan;
    private final int page;
    private final int rows;

    /** What has been decoded, for the rows that are still selected. */
    private final Map<Integer, Column> decoded = new HashMap<>();

    private int @Nullable [] selected;
    private int count;

    PageRead(SegmentScan scan, int page) {
      this.scan = scan;
      this.page = page;
      this.rows = scan.segment.rowsOf(page);
      this.count = rows;
    }

    boolean select(ScanFilter filter, int from, int to) {
      int first = page * scan.segment.pageRows();
      if (!scan.hasAll(first + from, first + to)) {
        int[] present = present(first, from, to);
        keep(present, present.length);
      } else if (to - from < rows) {
        keep(RowArrays.range(from, to), to - from);
      }
      for (ColumnTest test : filter.tests()) {
        // A test that both bounds pass leaves few rows out, if any, and the query tests them
        // anyway.
        if (count > 0 && !passesBounds(test)) {
          int[] places = PageBuffers.ofThisThread().rowNumbers(count);
          keep(places, new ScanFilter(List.of(test)).select(this::selected, places));
        }
      }
      return count > 0;
    }

    Column selected(int column) {
      return decoded.computeIfAbsent(key(column), unused -> read(column, selected, count));
    }

    /** Keeps the first so many of the given places among the selected rows. */
    private void keep(int[] places, int kept) {
      if (kept < count) {
        int[] before = selected;
        int[] after = new int[kept];
        Arrays.setAll(after, index -> before == null ? places[index] : before[places[index]]);
        decoded.replaceAll((column, values) -> values.gather(places, kept));
        selected = after;
        count = kept;
      }
    }

    private int[] present(int first, int from, int to) {
      int[] numbers = new int[to - from];
      int size = 0;
      for (int row = from; row < to; row++) {
        numbers[size] = row;
        size += scan.removed.get(first + row) ? 0 : 1;
      }
      return Arrays.copyOf(numbers, size);
    }

    private boolean passesBounds(ColumnTest test) {
      return scan.statistics(test.column(), page)
          .filter(known -> test.isRange() && test.mayPass(known.min()) && test.mayPass(known.max()))
          .isPresent();
    }

    /** The times are mostly a column of the scan too. */
    private int key(int column) {
      int same = column == Split.ROWTIME ? scan.places.indexOf(scan.timePlace) : -1;
      return same >= 0
              && scan.timePlace != ABSENT
              && ColumnStorage.of(scan.types.get(same)) == ColumnStorage.LONG
          ? same
          : column;
    }

    private Column read(int column, int @Nullable [] some, int size) {
      int place = scan.place(column);
      if (column == Split.ROWTIME) {
        return place == ABSENT
            ? new LongColumn(new long[size], null)
            : scan.segment.readLongs(place, page, some, size);
      }
      return place == ABSENT
          ? Column.ofNulls(scan.types.get(column), size)
          : scan.segment.readPage(place, page, some, size);
    }
  }
}
