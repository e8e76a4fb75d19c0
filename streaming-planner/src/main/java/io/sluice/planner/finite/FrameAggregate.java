package io.sluice.planner.finite;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.Aggregates;
import io.sluice.core.aggregate.RollingAggregates;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.spi.Field;
import io.sluice.core.state.KeyTable;
import io.sluice.planner.plan.FiniteRun;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An aggregate of a frame that moves through one partition after another. */
final class FrameAggregate {
  private static final int GROUP = 0;

  private final WindowFrame frame;
  private final Column[] columns;
  private final OperatorContext context;

  /** For a frame that no row leaves, or that is added up anew for each row. */
  private final Aggregates growing;

  private final RollingAggregates rolling;
  private final boolean rolls;
  private final KeyTable noKeys = new KeyTable(List.of());

  /** Takes each result in a row that is never committed. */
  private final OutputBuffer scratch;

  private @Nullable Column result;
  private int from;
  private int to;
  private long resultBytes;

  FrameAggregate(
      WindowFunction.Aggregate function, List<Field> input, Column[] columns, FiniteRun run) {
    this.columns = columns;
    frame = function.frame();
    context = run.context();
    List<AggregateCall> calls = List.of(function.call());
    growing = new Aggregates(calls, input, context);
    growing.reserve(GROUP);
    rolling = new RollingAggregates(calls, input, RollingAggregates.Leaving.OLDEST_FIRST, context);
    rolling.reserve(GROUP);
    rolls = frame.from() != null && frame.exclusion() == WindowFrame.Exclusion.NO_OTHERS;
    scratch = run.buffer(List.of(function.resultField(input)), unused -> {});
  }

  /** Takes the positions in order. The value is in row 0 of the result, which a row error lacks. */
  @Nullable Column at(OverPartition partition, int position) {
    if (frame.exclusion() != WindowFrame.Exclusion.NO_OTHERS) {
      growing.clear(GROUP);
      partition
          .members(frame, position)
          .forEach(member -> growing.add(GROUP, columns, partition.row(member)));
      return compute();
    }
    int start = partition.frameStart(frame, position);
    int end = Math.max(start, partition.frameEnd(frame, position));
    if (result != null && start == from && end == to) {
      return result;
    }
    for (; from < Math.min(start, to); from++) {
      rolling.remove(rolling.oldest(GROUP));
    }
    from = start;
    for (to = Math.max(to, start); to < end; to++) {
      if (rolls) {
        rolling.add(GROUP, columns, partition.row(to));
      } else {
        growing.add(GROUP, columns, partition.row(to));
      }
    }
    return compute();
  }

  /** Makes ready for the next partition. */
  void clear() {
    growing.clear(GROUP);
    while (!rolling.isEmpty(GROUP)) {
      rolling.remove(rolling.oldest(GROUP));
    }
    result = null;
    from = 0;
    to = 0;
  }

  long bytes() {
    return growing.bytes(1) + rolling.bytes(1) + resultBytes;
  }

  private @Nullable Column compute() {
    context.checkAlive();
    result =
        (rolls ? rolling : growing).results(GROUP, noKeys, scratch, 0)
            ? scratch.column(0).build()
            : null;
    resultBytes += result instanceof ObjectColumn ? result.estimateBytes(1) : 0;
    return result;
  }
}
