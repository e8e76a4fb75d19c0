package io.sluice.storage.table;

import com.google.common.collect.AbstractIterator;
import com.google.common.primitives.ImmutableIntArray;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A {@link HeapRows} at one moment. Its owner goes on writing to the arrays, but not where that
 * shows.
 */
final class HeapPart implements TablePart {
  private static final int ROWS_PER_BATCH = 2 * Batch.PREFERRED_SIZE;

  /** Never written to. */
  private static final long[] NO_TIMES = new long[ROWS_PER_BATCH];

  private final Rows all;
  private final int[] removedAt;
  private final int removals;
  private final int[] firstHashes;
  private final HashChains byFirstHash;

  /**
   * Takes the arrays as they are.
   *
   * @param removedAt for each row, how many removals there had been with its own, or 0
   * @param firstHashes for each row, the hash of the first column of the table's order
   */
  HeapPart(Rows all, int[] removedAt, int removals, int[] firstHashes, HashChains byFirstHash) {
    this.byFirstHash = byFirstHash;
    this.all = all;
    this.removedAt = removedAt;
    this.removals = removals;
    this.firstHashes = firstHashes;
  }

  @Override
  public int size() {
    return all.size() - removals;
  }

  @Override
  public long earliest(int column) {
    return Arrays.stream(positions())
        .mapToLong(row -> SortLayout.timeAt(all.column(column), row))
        .min()
        .orElse(Long.MAX_VALUE);
  }

  @Override
  public Rows read(List<Integer> columns) {
    return only(columns).gather(positions(), size());
  }

  @Override
  public int[] positions() {
    return IntStream.range(0, all.size()).filter(this::isPresent).toArray();
  }

  /** If there are {@code hashes}, which are sorted, only the rows whose first column has one. */
  Split split(List<Integer> columns, int[] hashes) {
    Rows rows = only(columns);
    return new Split() {
      @Override
      public Iterator<Batch> read(ScanFilter filter, boolean timed) {
        int[] found = hashes.length == 0 ? null : withHashes(hashes);
        int end = found == null ? rows.size() : found.length;
        return new AbstractIterator<>() {
          private int from;

          @Override
          protected @Nullable Batch computeNext() {
            while (from < end) {
              int to = Math.min(end, from + ROWS_PER_BATCH);
              int[] selected =
                  found == null ? present(from, to) : Arrays.copyOfRange(found, from, to);
              from = to;
              int count =
                  filter.select(
                      column ->
                          column == ROWTIME
                              ? new LongColumn(new long[rows.size()], null)
                              : rows.column(column),
                      selected);
              if (count > 0) {
                return new Batch(rows.gather(selected, count), NO_TIMES);
              }
            }
            return endOfData();
          }
        };
      }

      @Override
      public OptionalLong rows() {
        return hashes.length == 0 ? OptionalLong.of(size()) : OptionalLong.empty();
      }
    };
  }

  private int[] withHashes(int[] hashes) {
    ImmutableIntArray.Builder rows = ImmutableIntArray.builder();
    for (int index = 0; index < hashes.length; index++) {
      if (index > 0 && hashes[index] == hashes[index - 1]) {
        continue;
      }
      int[] found =
          byFirstHash.find(hashes[index], firstHashes, all.size(), removals, this::isPresent);
      if (found == null) {
        return IntStream.range(0, all.size())
            .filter(row -> Arrays.binarySearch(hashes, firstHashes[row]) >= 0 && isPresent(row))
            .toArray();
      }
      rows.addAll(found);
    }
    int[] inOrder = rows.build().toArray();
    Arrays.sort(inOrder);
    return inOrder;
  }

  private int[] present(int from, int to) {
    int[] rows = new int[to - from];
    int count = 0;
    for (int row = from; row < to; row++) {
      if (isPresent(row)) {
        rows[count++] = row;
      }
    }
    return count == rows.length ? rows : Arrays.copyOf(rows, count);
  }

  private boolean isPresent(int row) {
    int stamp = removedAt[row];
    return stamp == 0 || stamp > removals;
  }

  private Rows only(List<Integer> columns) {
    return new Rows(all.size(), columns.stream().map(all::column).toList());
  }
}
