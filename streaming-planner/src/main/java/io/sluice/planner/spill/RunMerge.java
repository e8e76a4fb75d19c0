package io.sluice.planner.spill;

import com.google.common.collect.AbstractIterator;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.Rows;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.spi.Field;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Merges sorted runs. Of rows that sort alike, those of an earlier run come first. */
final class RunMerge extends AbstractIterator<Batch> {
  /** A batch keeps the values of its blocks alive, so it ends when it has begun so many. */
  private static final int BLOCKS_PER_BATCH = 8;

  private static final class Head {
    final int run;
    final Iterator<Batch> blocks;
    Column[] columns = {};
    int row;
    int size;

    /** The {@link RowOrder#code} of the row's first key, if it has one. */
    boolean coded;

    long code;

    Head(int run, Iterator<Batch> blocks) {
      this.run = run;
      this.blocks = blocks;
    }

    /** Moves to the next row, if there is one. */
    boolean advance(SortKey first) {
      if (++row >= size) {
        if (!blocks.hasNext()) {
          return false;
        }
        Batch block = blocks.next();
        columns = RowBuffer.columnsOf(block);
        size = block.size();
        row = 0;
      }
      coded = RowOrder.hasCode(columns[first.column()], row);
      code = coded ? RowOrder.code(first, columns[first.column()], row) : 0;
      return true;
    }
  }

  private final List<Field> fields;
  private final List<SortKey> keys;
  private final PriorityQueue<Head> waiting = new PriorityQueue<>(this::compare);

  private long wanted;

  RunMerge(List<Field> fields, List<SortKey> keys, List<SpillFile> runs, long limit) {
    this.fields = RowBuffer.withTime(fields);
    this.keys = keys;
    wanted = limit;
    for (int run = 0; run < runs.size(); run++) {

      Head head = new Head(run, runs.get(run).iterator());
      if (head.advance(keys.get(0))) {
        waiting.add(head);
      }
    }
  }

  @Override
  protected @Nullable Batch computeNext() {
    if (waiting.isEmpty() || wanted == 0) {
      return endOfData();
    }
    int most = (int) Math.min(Batch.PREFERRED_SIZE, wanted);
    ColumnBuilder[] columns = ColumnBuilder.of(fields, most);
    int size = 0;
    int blocks = 0;
    while (size < most && !waiting.isEmpty()) {
      Head first = waiting.remove();
      Head second = waiting.peek();
      boolean more;
      // Runs of a history barely overlap in time, so one often gives many rows in a row.
      do {
        for (int column = 0; column < columns.length; column++) {
          columns[column].copy(size, first.columns[column], first.row);
        }
        size++;
        more = first.advance(keys.get(0));
        if (more && first.row == 0 && ++blocks == BLOCKS_PER_BATCH) {
          most = size;
        }
      } while (more && size < most && (second == null || compare(first, second) < 0));
      if (more) {
        waiting.add(first);
      }
    }
    wanted -= size;
    return RowBuffer.batchOf(Rows.built(size, columns));
  }

  private int compare(Head left, Head right) {
    if (left.coded && right.coded && left.code != right.code) {
      return Long.compare(left.code, right.code);
    }
    int order = RowOrder.compare(keys, left.columns, left.row, right.columns, right.row);
    return order != 0 ? order : Integer.compare(left.run, right.run);
  }
}
