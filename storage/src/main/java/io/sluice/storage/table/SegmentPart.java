package io.sluice.storage.table;

import io.sluice.core.batch.Rows;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** A segment without the rows that were removed from it. Nobody changes {@code removed}. */
record SegmentPart(SortedSegment sorted, BitSet removed) implements TablePart {
  @Override
  public int size() {
    return sorted.segment.rows() - removed.cardinality();
  }

  @Override
  public long earliest(int column) {
    return SortedSegment.earliest(sorted.segment.statistics(column));
  }

  @Override
  public Rows read(List<Integer> columns) {
    int size = sorted.segment.rows();
    Rows all =
        new Rows(
            size, columns.stream().map(column -> sorted.segment.read(column, 0, size)).toList());
    return removed.isEmpty() ? all : all.gather(positions(), size());
  }

  @Override
  public int[] positions() {
    return IntStream.range(0, sorted.segment.rows()).filter(row -> !removed.get(row)).toArray();
  }
}
