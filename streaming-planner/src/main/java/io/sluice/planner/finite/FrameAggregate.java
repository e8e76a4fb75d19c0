package io.sluice.planner.finite;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.Aggregates;
import io.sluice.core.aggregate.GroupAggregates;
import io.sluice.core.aggregate.RollingAggregates;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.Field;
import io.sluice.core.state.KeyTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An aggregate of a frame that moves through one partition after another. */
final class FrameAggregate {
  private static final int GROUP = 0;

  private final WindowFrame frame;
  private final Column[] columns;
  private final OperatorContext context;

  private final GroupAggregates aggregates;
  private final KeyTable noKeys = new KeyTable(List.of());
  private final ColumnBuilder[] scratch;

  private @Nullable Column result;
  private int from;
  private int to;
  private long resultBytes;

  FrameAggregate(
      WindowFunction.Aggregate function,
      List<Field> input,
      Column[] columns,
      OperatorContext context) {
    this.columns = columns;
    frame = function.frame();
    this.context = context;
    List<AggregateCall> calls = List.of(function.call());
    // A frame that excludes rows is added up anew for each row.
    boolean rolls = frame.from() != null && frame.exclusion() == WindowFrame.Exclusion.NO_OTHERS;
    aggregates =
        rolls
            ? new RollingAggregates(calls, input, RollingAggregates.Leaving.OLDEST_FIRST, context)
            : new Aggregates(calls, input, context);
    aggregates.reserve(GROUP);
    scratch = ColumnBuilder.of(List.of(function.resultField(input)), 1);
  }

  /** Takes the positions in order. The value is in row 0 of the result, which a row error lacks. */
  @Nullable Column at(OverPartition partition, int position) {
    if (frame.exclusion() != WindowFrame.Exclusion.NO_OTHERS) {
      aggregates.clear(GROUP);
      partition
          .members(frame, position)
          .forEach(member -> aggregates.add(GROUP, columns, partition.row(member)));
      return compute();
    }
    int start = partition.frameStart(frame, position);
    int end = Math.max(start, partition.frameEnd(frame, position));
    if (result != null && start == from && end == to) {
      return result;
    }
    for (; from < Math.min(start, to); from++) {
      aggregates.remove(GROUP, columns, partition.row(from));
    }
    from = start;
    for (to = Math.max(to, start); to < end; to++) {
      aggregates.add(GROUP, columns, partition.row(to));
    }
    return compute();
  }

  /** Makes ready for the next partition. */
  void clear() {
    aggregates.clear(GROUP);
    result = null;
    from = 0;
    to = 0;
  }

  long bytes() {
    return aggregates.bytes(1) + resultBytes;
  }

  private @Nullable Column compute() {
    context.checkAlive();
    result = aggregates.results(GROUP, noKeys, scratch, 0, 0) ? scratch[0].build() : null;
    resultBytes += result instanceof ObjectColumn ? result.estimateBytes(1) : 0;
    return result;
  }
}
