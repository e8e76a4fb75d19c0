package io.sluice.storage.table;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.scan.ColumnStatistics;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.storage.segment.Segment;
import io.sluice.storage.segment.SegmentContent;
import io.sluice.storage.segment.SegmentStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A segment of a table, with the first row of each page and a Bloom filter of its keys. Safe for
 * many threads. Whoever makes it has one reference, and closes it once for that and for each {@link
 * #retain}.
 */
final class SortedSegment implements AutoCloseable {

  private static final int PAGE_BYTES = 512 << 10;
  private static final int SAMPLES_FOR_MEDIAN = 63;

  /** A checkpoint lists so many removed rows itself. More go to a file, which later ones share. */
  private static final int MOST_REMOVALS_LISTED = 256;

  private static final List<Field> POSITION = List.of(new Field("removed_row", DataType.BIGINT));

  /** A file of the positions of removed rows. */
  private record RemovalFile(Segment segment, BitSet positions) {}

  final Segment segment;

  /** The heap that its rows took. */
  final long rowBytes;

  // Rows in the order across segments.
  final @Nullable Object[] lowest;
  final @Nullable Object[] median;
  final @Nullable Object[] highest;

  private final int filters;
  private final AtomicInteger references = new AtomicInteger(1);

  /** Guarded by this. */
  private @Nullable RemovalFile removalFile;

  private SortedSegment(Segment segment) {
    this.segment = segment;
    StateReader label = new StateReader(segment.label().toArray());

    rowBytes = label.readLong();
    filters = label.readInt();
    lowest = label.readList().toArray();
    median = label.readList().toArray();
    highest = label.readList().toArray();
  }

  /** Writes rows that are in the table's order. */
  static SortedSegment write(SortLayout layout, Rows rows, SegmentStore store, String owner) {
    Column[] columns = rows.columnArray();
    long bytes = rows.estimateBytes();
    int pageRows =
        (int) Math.max(1, Math.min(layout.pageRows(), (long) PAGE_BYTES * rows.size() / bytes));
    ColumnOrder order = layout.withinSegments();
    StateWriter firstRows = new StateWriter();
    firstRows.writeValue(
        IntStream.iterate(0, row -> row < rows.size(), row -> row + pageRows)
            .mapToObj(row -> Arrays.asList(order.box(columns, row)))
            .toList());
    List<Bytes> attachments = new ArrayList<>(List.of(Bytes.wrap(firstRows.toBytes())));
    attachments.addAll(
        layout.key().isEmpty() ? List.of() : filtersOf(layout.byKey(), columns, rows.size()));
    StateWriter label = new StateWriter();

    label.writeLong(bytes);
    label.writeInt(attachments.size() - 1);
    writeRange(layout, columns, rows.size(), label);
    return new SortedSegment(
        store.write(
            owner,
            new SegmentContent(
                layout.fields(), rows, pageRows, Bytes.wrap(label.toBytes()), attachments)));
  }

  /** Reads what {@link #save} wrote, and takes references of its own. */
  static SegmentPart load(StateReader state, SavedSegments saved) {
    Segment data = saved.read(state);
    Segment removals = state.readBoolean() ? saved.read(state) : null;
    BitSet filed = new BitSet();
    if (removals != null) {
      Arrays.stream(
              ((LongColumn) removals.read(0, 0, removals.rows())).values(), 0, removals.rows())
          .forEach(row -> filed.set((int) row));
    }
    BitSet removed = new BitSet();
    removed.or(filed);
    for (int left = state.readInt(); left > 0; left--) {
      removed.set(state.readInt());
    }
    SortedSegment sorted = new SortedSegment(data.retain());
    if (removals != null) {
      sorted.keep(new RemovalFile(removals.retain(), filed));
    }
    return new SegmentPart(sorted, removed);
  }

  /** The least time that statistics allow. */
  static long earliest(Optional<ColumnStatistics> times) {
    return times
        .map(known -> known.min() instanceof Long least ? least : Long.MAX_VALUE)
        .orElse(Long.MIN_VALUE);
  }

  /** Names its files, and lists the removed rows that those lack. It may write a file. */
  synchronized void save(BitSet removed, StateWriter state, SavedSegments saved) {
    RemovalFile file = removalFile;
    BitSet listed = new BitSet();
    listed.or(removed);
    if (file != null) {
      listed.xor(file.positions);
      // The file of a later snapshot has rows that this one has yet to lose.
      if (listed.intersects(file.positions)) {
        listed.xor(file.positions);
        file = null;
      }
    }
    if (listed.cardinality() > MOST_REMOVALS_LISTED) {
      long[] rows = removed.stream().asLongStream().toArray();
      file =
          new RemovalFile(
              saved.create(POSITION, new Rows(rows.length, List.of(new LongColumn(rows, null)))),
              removed);
      keep(file);
      listed.clear();
    }
    saved.write(segment, state);
    state.writeBoolean(file != null);
    if (file != null) {
      saved.write(file.segment, state);
    }
    state.writeInt(listed.cardinality());
    listed.stream().forEach(state::writeInt);
  }

  /** False if no row has a key with this hash. */
  boolean mayHave(long keyHash) {
    return filters == 0
        || KeyFilter.mayHave(
            segment.attachment(
                1 + KeyFilter.of(keyHash, filters), filter -> filter, filter -> filter.length),
            keyHash);
  }

  /** The last page that begins before a row in the table's order, or else the first. */
  int firstPageFor(@Nullable Object[] row) {
    List<@Nullable Object[]> firstRows =
        segment.attachment(
            0,
            bytes ->
                new StateReader(bytes)
                    .readList().stream()
                        .<@Nullable Object[]>map(first -> ((List<?>) first).toArray())
                        .toList(),
            all ->
                all.stream().mapToLong(first -> ValueSizes.estimate(Arrays.asList(first))).sum());
    // Never 0, so that the search ends before the first of several equal rows.
    int after =
        ~Collections.binarySearch(
            firstRows, row, (first, wanted) -> ColumnOrder.compare(first, wanted) < 0 ? -1 : 1);
    return Math.max(0, after - 1);
  }

  void retain() {
    references.incrementAndGet();
  }

  @Override
  public void close() {
    if (references.decrementAndGet() == 0) {
      segment.close();
      keep(null);
    }
  }

  private synchronized void keep(@Nullable RemovalFile file) {
    if (removalFile != null) {
      removalFile.segment.close();
    }
    removalFile = file;
  }

  private static void writeRange(SortLayout layout, Column[] columns, int size, StateWriter label) {
    int lowest = 0;
    int highest = size - 1;
    if (layout.time() != SortLayout.NO_TIME) {
      // Rows of one time are in order already.
      ColumnOrder byTime = new ColumnOrder(layout.fields(), List.of(layout.time()));
      highest = 0;
      for (int row = 1; row < size; row++) {
        if (byTime.compare(columns, row, columns, highest) >= 0) {
          highest = row;
        } else if (byTime.compare(columns, row, columns, lowest) < 0) {
          lowest = row;
        }
      }
    }
    ColumnOrder order = layout.acrossSegments();
    int[] sample = new SplittableRandom(size).ints(SAMPLES_FOR_MEDIAN, 0, size).toArray();
    order.sort(columns, sample);
    for (int row : List.of(lowest, sample[sample.length / 2], highest)) {
      label.writeValue(Arrays.asList(order.box(columns, row)));
    }
  }

  /** In small pieces, so that one that has left the cache costs little to read again. */
  private static List<Bytes> filtersOf(ColumnOrder key, Column[] columns, int size) {
    int count = (size - 1) / KeyFilter.KEYS + 1;
    List<byte[]> filters =
        Stream.generate(() -> KeyFilter.create(size / count)).limit(count).toList();
    for (int row = 0; row < size; row++) {
      long hash = key.hash(columns, row);
      KeyFilter.add(filters.get(KeyFilter.of(hash, count)), hash);
    }
    return filters.stream().map(Bytes::wrap).toList();
  }
}
