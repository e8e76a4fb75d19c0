package io.sluice.storage.table;

import com.google.common.collect.Iterables;
import com.google.common.primitives.ImmutableIntArray;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.ColumnStorage;
import io.sluice.core.batch.Rows;
import io.sluice.core.scan.ColumnTest;
import io.sluice.core.scan.CompositeSplit;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.state.BatchCodec;
import io.sluice.core.state.Keys;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.storage.segment.Segment;
import io.sluice.storage.segment.SegmentScan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** A table's rows at one moment. It keeps their files until it is closed. Safe for many threads. */
public final class TableSnapshot implements AutoCloseable {
  final SortLayout layout;
  final List<SegmentPart> segments;
  final List<HeapPart> heaps;
  private final SegmentSet files;
  private final AtomicBoolean closed = new AtomicBoolean();

  /** Takes over a reference to the files. */
  TableSnapshot(
      SortLayout layout, List<SegmentPart> segments, List<HeapPart> heaps, SegmentSet files) {
    this.layout = layout;
    this.segments = segments;
    this.heaps = heaps;
    this.files = files;
  }

  /** Reads what {@link #write} wrote. */
  public static TableSnapshot read(StateReader state, SavedSegments saved) {
    SortLayout layout = SortLayout.read(state);
    List<SegmentPart> segments = new ArrayList<>();
    try {
      for (int left = state.readInt(); left > 0; left--) {
        segments.add(SortedSegment.load(state, saved));
      }
      List<HeapPart> heaps = new ArrayList<>();
      for (int left = state.readInt(); left > 0; left--) {
        heaps.add(HeapRows.of(layout, BatchCodec.readRows(state)).snapshot());
      }
      return new TableSnapshot(
          layout,
          segments,
          heaps,
          new SegmentSet(segments.stream().map(SegmentPart::sorted).toList()));
    } finally {
      segments.forEach(part -> part.sorted().close());
    }
  }

  /**
   * Writes the rows that are in the heap, and of the others only where they are. It may wait for
   * the disk.
   */
  public void write(StateWriter state, SavedSegments saved) {
    layout.write(state);
    state.writeInt(segments.size());
    segments.forEach(part -> part.sorted().save(part.removed(), state, saved));
    state.writeInt(heaps.size());
    heaps.forEach(part -> BatchCodec.writeRows(part.read(layout.allColumns()), state));
  }

  /** Another of the same rows, to be closed by itself. This one must be open. */
  public TableSnapshot copy() {
    return new TableSnapshot(layout, segments, heaps, files.retain());
  }

  public SortLayout layout() {
    return layout;
  }

  public boolean hasSegments() {
    return !segments.isEmpty();
  }

  /**
   * Those that have rows. Rows that never left the heap are last, in the order in which they came.
   */
  public List<TablePart> parts() {
    return Stream.<TablePart>concat(segments.stream(), heaps.stream())
        .filter(part -> part.size() > 0)
        .toList();
  }

  /** Some of the columns, for a scan. */
  public Split split(List<Integer> columns) {
    List<DataType> types =
        columns.stream().map(column -> layout.fields().get(column).type()).toList();
    ImmutableIntArray places = ImmutableIntArray.copyOf(columns);
    return new CompositeSplit() {
      @Override
      protected List<Split> partsPassing(ScanFilter filter) {
        Column[] named = new Column[layout.fields().size()];
        Set<Integer> known = nameValues(filter, columns, named);
        boolean hasKey = !layout.key().isEmpty() && known.containsAll(layout.key());
        long keyHash = hasKey ? layout.byKey().hash(named, 0) : 0;
        List<Split> parts = new ArrayList<>();
        for (SegmentPart part : segments) {
          Segment segment = part.sorted().segment;
          SegmentScan scan =
              new SegmentScan(segment, types, places, SegmentScan.ABSENT, part.removed());
          if (scan.mayPass(filter) && (!hasKey || part.sorted().mayHave(keyHash))) {
            parts.add(scan.split(0, segment.rows()));
          }
        }
        int[] firstHashes = firstHashes(filter, columns);
        heaps.forEach(part -> parts.add(part.split(columns, firstHashes)));
        return parts;
      }
    };
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      files.release();
    }
  }

  /** Makes a row of the only values that the filter lets columns have, and says which those are. */
  private Set<Integer> nameValues(ScanFilter filter, List<Integer> columns, Column[] row) {
    Set<Integer> known = new HashSet<>();
    for (ColumnTest test : filter.tests()) {
      Object value = test.onlyValue();
      if (value != null && test.column() != Split.ROWTIME) {
        int column = columns.get(test.column());
        Field field = layout.fields().get(column);
        if (holds(field.type(), value)) {
          row[column] = Rows.of(List.of(field), List.of(List.of(value))).column(0);
          known.add(column);
        }
      }
    }
    return known;
  }

  /**
   * The hashes, in order, of the only values that the filter lets the first column of the table's
   * order have; none if it lists none.
   */
  private int[] firstHashes(ScanFilter filter, List<Integer> columns) {
    int first = layout.order().get(0);
    DataType type = layout.fields().get(first).type();
    Set<Object> fewest = Set.of();
    for (ColumnTest test : filter.tests()) {
      if (test.column() != Split.ROWTIME && columns.get(test.column()) == first) {
        Set<Object> keys = test.keys();
        if (!keys.isEmpty()
            && (fewest.isEmpty() || keys.size() < fewest.size())
            && Iterables.all(keys, key -> holds(type, key))) {
          fewest = keys;
        }
      }
    }
    ColumnBuilder builder = new ColumnBuilder(type, fewest.size());
    int row = 0;
    for (Object key : fewest) {
      builder.set(row++, key);
    }
    Column values = builder.build();
    int[] hashes = new int[row];
    Arrays.setAll(hashes, each -> Keys.hash(values, each));
    Arrays.sort(hashes);
    return hashes;
  }

  /** Whether all values of the type are of this one's class, so that equal ones have its hash. */
  private static boolean holds(DataType type, Object value) {
    return value instanceof String
        ? type.kind() == TypeKind.STRING
        : value instanceof Long
            && ColumnStorage.of(type) == ColumnStorage.LONG
            && type.kind() != TypeKind.BOOLEAN;
  }
}
