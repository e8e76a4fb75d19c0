package io.sluice.planner.finite;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.Aggregates;
import io.sluice.core.aggregate.GroupAggregates;
import io.sluice.core.aggregate.RollingAggregates;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.Field;
import io.sluice.core.state.KeyTable;
import io.sluice.planner.over.WindowFrame;
import io.sluice.planner.over.WindowFunction;
import io.sluice.planner.spill.PagedRows;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An aggregate of a frame that moves through one partition after another. */
final class FrameAggregate implements OverColumn {
  private static final int GROUP = 0;

  private final WindowFrame frame;
  private final FrameBounds bounds;
  private final OperatorContext context;
  private final GroupAggregates aggregates;
  private final KeyTable noKeys = new KeyTable(List.of());
  private final ColumnBuilder[] scratch;
  private final PagedRows.Cursor leaving;
  private final PagedRows.Cursor entering;

  /**
   * The aggregate of the rows from one position up to the other, in row 0, unless it was a row
   * error.
   */
  private @Nullable Column result;

  private long from;
  private long to;

  FrameAggregate(
      WindowFunction.Aggregate function,
      List<Field> input,
      PagedRows rows,
      OperatorContext context) {
    frame = function.frame();
    bounds = new FrameBounds(frame, rows);
    this.context = context;
    List<AggregateCall> calls = List.of(function.call());
    if (frame.from() == null || frame.exclusion() != WindowFrame.Exclusion.NO_OTHERS) {
      // A frame that excludes rows is added up anew for each row.
      aggregates = new Aggregates(calls, input, context);
    } else if (function.call().user() == null) {
      aggregates = GroupAggregates.oldestLeavingFirst(calls, input, context);
    } else {
      // A function that reports a bad value must not be given it again when it leaves.
      aggregates =
          new RollingAggregates(calls, input, RollingAggregates.Leaving.OLDEST_FIRST, context);
    }
    aggregates.reserve(GROUP);
    scratch = ColumnBuilder.of(List.of(function.resultField(input)), 1);
    leaving = rows.newCursor();
    entering = rows.newCursor();
  }

  @Override
  public void begin(OverPartition partition) {
    aggregates.clear(GROUP);
    result = null;
    from = partition.first();
    to = from;
    bounds.begin(partition);
  }

  @Override
  public boolean compute(OverPartition partition, ColumnBuilder values, int row) {
    bounds.follow(partition);
    long start = bounds.start();
    long end = bounds.end();
    if (frame.exclusion() != WindowFrame.Exclusion.NO_OTHERS) {
      addAnew(partition, start, end);
    } else if (result == null || start != from || Math.max(start, end) != to) {
      move(start, end);
    }
    if (result != null) {
      values.copy(row, result, 0);
    }
    return result != null;
  }

  @Override
  public long bytes() {
    return aggregates.bytes(1);
  }

  private void addAnew(OverPartition partition, long start, long end) {
    context.checkAlive();
    aggregates.clear(GROUP);
    for (long other = start; other < end; other++) {
      if (!partition.excludes(frame, other)) {
        add(other);
      }
    }
    computeResult();
  }

  private void move(long start, long end) {
    for (; from < Math.min(start, to); from++) {
      int row = leaving.seek(from);
      aggregates.remove(GROUP, leaving.columns(), row);
    }
    from = start;
    for (to = Math.max(to, start); to < end; to++) {
      add(to);
    }
    computeResult();
  }

  private void add(long position) {
    int row = entering.seek(position);
    aggregates.add(GROUP, entering.columns(), row);
    if (position % Batch.PREFERRED_SIZE == 0) {
      context.checkAlive();
    }
  }

  private void computeResult() {
    result = aggregates.results(GROUP, noKeys, scratch, 0, 0) ? scratch[0].build() : null;
  }
}
