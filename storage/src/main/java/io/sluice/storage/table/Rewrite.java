package io.sluice.storage.table;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** New segments with the rows that some runs had when the work began: a flush or a merge. */
final class Rewrite implements AutoCloseable {
  /** The rows of a full segment. */
  static final int SEGMENT_ROWS = 1 << 17;

  private final List<SortedSegment> written = new ArrayList<>();

  /** For each source, the positions that its rows had. */
  private final List<int[]> positions = new ArrayList<>();

  /** For the rows of all sources in turn, their places among the rows of all that is written. */
  private final int[] places;

  /** Does the work, which holds all the rows in the heap and waits for the disk. */
  Rewrite(SortLayout layout, List<TablePart> sources, TableStore store, String owner) {
    sources.forEach(source -> positions.add(source.positions()));
    Rows all =
        Rows.concat(
            layout.fields(),
            sources.stream().map(source -> source.read(layout.allColumns())).toList());
    Column[] columns = all.columnArray();
    places = new int[all.size()];
    int count =
        (int)
            Math.min(
                all.size(), Math.max(1, Math.round(fill(all.size(), all.estimateBytes(), store))));
    int[] order = RowArrays.range(0, all.size());
    if (count > 1) {
      layout.acrossSegments().sort(columns, order);
    }
    try {
      for (long piece = 0; piece < count; piece++) {
        int from = (int) (piece * all.size() / count);
        int[] rows = Arrays.copyOfRange(order, from, (int) ((piece + 1) * all.size() / count));
        layout.withinSegments().sort(columns, rows);
        for (int row = 0; row < rows.length; row++) {
          places[rows[row]] = from + row;
        }
        written.add(
            SortedSegment.write(layout, all.gather(rows, rows.length), store.segments, owner));
      }
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  /** How many full segments some rows would make. */
  static double fill(long rows, long bytes, TableStore store) {
    return Math.max((double) rows / SEGMENT_ROWS, (double) bytes / store.segmentBytes());
  }

  /** The new segments, less the rows that the runs have lost in the meantime. */
  List<SegmentRows> catchUp(SortLayout layout, List<? extends RowRun> runs, TableStore store) {
    BitSet removed = new BitSet();
    int next = 0;
    for (int source = 0; source < runs.size(); source++) {
      RowRun run = runs.get(source);
      for (int position : positions.get(source)) {
        if (!run.isPresent(position)) {
          removed.set(places[next]);
        }
        next++;
      }
    }
    List<SegmentRows> segments = new ArrayList<>();
    int from = 0;
    for (SortedSegment sorted : written) {
      int to = from + sorted.segment.rows();
      segments.add(new SegmentRows(layout, store, new SegmentPart(sorted, removed.get(from, to))));
      from = to;
    }
    return segments;
  }

  @Override
  public void close() {
    written.forEach(SortedSegment::close);
  }
}
