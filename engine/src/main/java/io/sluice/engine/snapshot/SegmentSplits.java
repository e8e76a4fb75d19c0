package io.sluice.engine.snapshot;

import com.google.common.collect.Iterators;
import com.google.common.collect.Sets;
import com.google.common.primitives.ImmutableIntArray;
import com.google.common.primitives.Ints;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.FieldSelection;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.convert.FieldPath;
import io.sluice.core.scan.ColumnStatistics;
import io.sluice.core.scan.CompositeSplit;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.time.LatePolicy;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.journal.Arrival;
import io.sluice.engine.journal.DocumentShape;
import io.sluice.engine.journal.EntrySegment;
import io.sluice.engine.journal.EventColumns;
import io.sluice.engine.journal.Slice;
import io.sluice.engine.log.ScanReader;
import io.sluice.planner.plan.ScanColumn;
import io.sluice.storage.segment.SegmentScan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes the splits of one scan for the segments of a history. Most pages are read straight into the
 * scan's columns. The others are made events again and go through a {@link ScanReader}: those with
 * faults or lifetimes, and all if the scan needs a document, an object or a STRUCT.
 */
final class SegmentSplits {
  /** Where the scan's columns are in the segments of one layout. */
  private record Places(ImmutableIntArray stored, BitSet composite, Set<Integer> faulty) {}

  private final @Nullable BaseStream stream;
  private final ScanReader reader;
  private final List<ScanColumn> columns;
  private final List<DataType> types;
  private final Map<EventColumns, Places> places =
      Collections.synchronizedMap(new IdentityHashMap<>());

  /** The stream is null for a subscription. */
  SegmentSplits(@Nullable BaseStream stream, ScanReader reader) {
    this.stream = stream;
    this.reader = reader;
    this.columns = reader.input().scan().columns();
    this.types = columns.stream().map(column -> column.field().type()).toList();
  }

  void warnOfUnseenFields(Slice.Stored first) {
    first
        .segment()
        .layout()
        .documents()
        .ifPresent(
            shape ->
                reader
                    .unseen()
                    .saw(
                        first.to() - first.from(),
                        columns.stream()
                            .map(ScanColumn::label)
                            .filter(name -> shape.place(name) != SegmentScan.ABSENT)
                            .collect(Collectors.toSet())));
  }

  /** Adds the split of some rows, unless none of them can pass. */
  void add(Slice.Stored rows, ScanFilter filter, List<Split> splits) {
    EntrySegment segment = rows.segment();
    Places found = places.computeIfAbsent(segment.layout(), unused -> locate(segment));
    SegmentScan scan =
        new SegmentScan(segment.segment(), types, found.stored, segment.layout().timePlace());
    if (found.composite.isEmpty() && found.faulty.isEmpty() && !segment.layout().hasLifetimes()) {
      if (scan.mayPass(filter)) {
        splits.add(scan.split(rows.from(), rows.to()));
      }
    } else if (scan.mayPass(onStored(filter, found))) {
      splits.add(new Pages(rows, scan, found));
    }
  }

  private Places locate(EntrySegment segment) {
    EventColumns layout = segment.layout();
    int[] stored = reader.placesIn(layout.columns(), segment.firstTime());
    Set<Integer> faulty =
        Set.copyOf(Sets.intersection(layout.faulty(), Set.copyOf(Ints.asList(stored))));
    BitSet composite = new BitSet();
    for (int column = 0; column < stored.length; column++) {
      ScanColumn wanted = columns.get(column);
      if (wanted.origin() == ScanColumn.Origin.DOCUMENT
          || isAdjusted(wanted)
          || wanted.field().type().kind() == TypeKind.STRUCT) {
        stored[column] = DocumentShape.COMPOSITE;
      } else if (wanted.origin() == ScanColumn.Origin.FIELD && layout.documents().isPresent()) {
        stored[column] = layout.documents().get().place(wanted.label());
      } else if (stored[column] >= 0) {
        stored[column] = layout.places().get(stored[column]);
      }
      composite.set(column, stored[column] == DocumentShape.COMPOSITE);
      stored[column] = Math.max(stored[column], SegmentScan.ABSENT);
    }
    return new Places(ImmutableIntArray.copyOf(stored), composite, faulty);
  }

  /** A document keeps the time that it came with. */
  private boolean isAdjusted(ScanColumn column) {
    if (stream == null) {
      return false;
    }
    String time = stream.schema().timeField();
    return stream.schema().isSchemaless()
        && stream.time().latePolicy() == LatePolicy.ADJUST
        && time != null
        && (column.label().equalsIgnoreCase(time)
            || column.label().equalsIgnoreCase(FieldPath.split(time).get(0)));
  }

  private static boolean isStored(int column, Places found) {
    return column == Split.ROWTIME || !found.composite.get(column);
  }

  private static ScanFilter onStored(ScanFilter filter, Places found) {
    return new ScanFilter(
        filter.tests().stream().filter(test -> isStored(test.column(), found)).toList());
  }

  /** The pages of a segment, of which some must be made events again. */
  private final class Pages extends CompositeSplit {
    private final Slice.Stored rows;
    private final SegmentScan scan;
    private final Places found;

    Pages(Slice.Stored rows, SegmentScan scan, Places found) {
      this.rows = rows;
      this.scan = scan;
      this.found = found;
    }

    @Override
    public OptionalLong rows() {
      return OptionalLong.empty();
    }

    @Override
    public Optional<ColumnStatistics> statistics(int column) {
      return isStored(column, found)
          ? scan.split(0, scan.segment().rows()).statistics(column)
          : Optional.empty();
    }

    @Override
    protected List<Split> partsPassing(ScanFilter filter) {
      EntrySegment segment = rows.segment();
      int size = scan.segment().pageRows();
      List<Split> pages = new ArrayList<>();
      for (int from = rows.from(), to; from < rows.to(); from = to) {
        to = Math.min(rows.to(), (from / size + 1) * size);
        boolean plain =
            found.composite.isEmpty()
                && !segment.layout().hasLifetimes()
                && segment.faults(from, to).stream()
                    .noneMatch(fault -> found.faulty.contains(fault.path().get(0)));
        Split page =
            plain
                ? scan.split(from, to)
                : new Page(new Slice.Stored(segment, from, to), scan, found);
        if (filter.mayPass(page::statistics)) {
          pages.add(page);
        }
      }
      return pages;
    }
  }

  /** A page that is made events again. */
  private final class Page implements Split {
    private final Slice.Stored rows;
    private final SegmentScan scan;
    private final Places found;

    Page(Slice.Stored rows, SegmentScan scan, Places found) {
      this.rows = rows;
      this.scan = scan;
      this.found = found;
    }

    @Override
    public Optional<ColumnStatistics> statistics(int column) {
      return isStored(column, found)
          ? scan.split(rows.from(), rows.to()).statistics(column)
          : Optional.empty();
    }

    @Override
    public Iterator<Batch> read(ScanFilter filter, boolean timed) {
      int[] selected = RowArrays.range(0, rows.to() - rows.from());
      // A value that did not fit is stored as NULL, and its row must stay to be reported.
      int count =
          found.faulty.isEmpty()
              ? onStored(filter, found).select(this::stored, selected)
              : selected.length;
      Batch batch = count == 0 ? null : reader.copy().read(events(Arrays.copyOf(selected, count)));
      return batch == null ? Collections.emptyIterator() : Iterators.singletonIterator(batch);
    }

    private Column stored(int column) {
      if (column == ROWTIME) {
        return new LongColumn(
            scan.segment().readLongs(scan.timePlace(), rows.from(), rows.to()), null);
      }
      int place = found.stored.get(column);
      return place == SegmentScan.ABSENT
          ? Column.ofNulls(types.get(column), rows.to() - rows.from())
          : scan.segment().read(place, rows.from(), rows.to());
    }

    private Arrival events(int[] selected) {
      EventColumns layout = rows.segment().layout();
      Set<List<Integer>> wanted = new HashSet<>();
      List<ScanColumn> fields = new ArrayList<>();
      for (ScanColumn column : columns) {
        int index = Arrival.indexOf(column, layout.columns());
        if (index >= 0) {
          wanted.addAll(pathsIn(column, index));
        } else if (layout.documents().isPresent()) {
          if (isAdjusted(column) || layout.documents().get().find(column.label()).isEmpty()) {
            // The document is the first column.
            wanted.add(List.of(0));
          } else {
            fields.add(column);
          }
        }
      }
      return rows.segment()
          .read(rows.from(), rows.to(), selected, new FieldSelection(wanted), fields);
    }

    /** What the scan reads of a column, as paths from its number among the stored ones. */
    private List<List<Integer>> pathsIn(ScanColumn column, int index) {
      int declared = reader.input().scan().stream().columns().indexOf(column.field());
      List<List<Integer>> paths =
          reader.input().scan().selection().paths().stream()
              .filter(path -> !path.isEmpty() && path.get(0) == declared)
              .map(path -> Stream.concat(Stream.of(index), path.stream().skip(1)).toList())
              .toList();
      return paths.isEmpty() ? List.of(List.of(index)) : paths;
    }
  }
}
