package io.sluice.planner.finite;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.Field;
import io.sluice.planner.plan.FiniteRun;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The values of one {@link WindowFunction}, by the numbers of the rows in their buffer. */
final class OverColumn implements FiniteRun.Held {
  private final WindowFunction function;
  private final Column[] columns;
  private final OperatorContext context;
  private final ColumnBuilder values;
  private final BitSet failed = new BitSet();
  private final @Nullable FrameAggregate aggregate;
  private long bytes;

  OverColumn(WindowFunction function, List<Field> input, RowBuffer rows, OperatorContext context) {
    this.function = function;
    columns = rows.columns();
    this.context = context;
    values = new ColumnBuilder(function.resultField(input).type(), rows.size());
    bytes = (long) Long.BYTES * rows.size();
    aggregate =
        function instanceof WindowFunction.Aggregate call
            ? new FrameAggregate(call, input, columns, context)
            : null;
  }

  Column values() {
    return values.build();
  }

  /** Whether the row's value was a row error. */
  boolean hasFailed(int row) {
    return failed.get(row);
  }

  @Override
  public long bytes() {
    return bytes + (aggregate == null ? 0 : aggregate.bytes());
  }

  void compute(OverPartition partition) {
    if (aggregate != null) {
      aggregate(aggregate, partition);
    } else if (function instanceof WindowFunction.Lag lag) {
      lag(lag, partition);
    } else if (function instanceof WindowFunction.Nth nth) {
      nth(nth, partition);
    } else if (function instanceof WindowFunction.Place place) {
      place(place, partition);
    }
  }

  private void aggregate(FrameAggregate frames, OverPartition partition) {
    for (int position = 0; position < partition.size(); position++) {
      Column result = frames.at(partition, position);
      if (result == null) {
        failed.set(partition.row(position));
      } else {
        values.copy(partition.row(position), result, 0);
      }
    }
    frames.clear();
  }

  private void lag(WindowFunction.Lag lag, OverPartition partition) {
    Column source = columns[lag.column()];
    int[] counted =
        IntStream.range(0, partition.size())
            .filter(
                at -> !lag.ignoreNulls() || lag.offset() == 0 || !source.isNull(partition.row(at)))
            .toArray();
    int before = 0;
    for (int position = 0; position < partition.size(); position++) {
      int row = partition.row(position);
      boolean counts = before < counted.length && counted[before] == position;
      long wanted = before - lag.offset() - (lag.offset() < 0 && !counts ? 1 : 0);
      if (wanted >= 0 && wanted < counted.length) {
        values.copy(row, source, partition.row(counted[(int) wanted]));
      } else if (lag.otherwise() != null) {
        values.copy(row, columns[lag.otherwise()], row);
      } else {
        values.setNull(row);
      }
      before += counts ? 1 : 0;
    }
  }

  private void nth(WindowFunction.Nth nth, OverPartition partition) {
    Column source = columns[nth.column()];
    for (int position = 0; position < partition.size(); position++) {
      context.checkAlive();
      int row = partition.row(position);
      partition
          .members(nth.frame(), position)
          .map(partition::row)
          .filter(other -> !nth.ignoreNulls() || !source.isNull(other))
          .skip(nth.position() - 1)
          .findFirst()
          .ifPresentOrElse(other -> values.copy(row, source, other), () -> values.setNull(row));
    }
  }

  private void place(WindowFunction.Place place, OverPartition partition) {
    int size = partition.size();
    long distinct = 0;
    for (int position = 0; position < size; position++) {
      int row = partition.row(position);
      int ahead = partition.firstPeer(position);
      distinct += ahead == position ? 1 : 0;
      switch (place.kind()) {
        case ROW_NUMBER -> values.setLong(row, position + 1L);
        case RANK -> values.setLong(row, ahead + 1L);
        case DENSE_RANK -> values.setLong(row, distinct);
        case PERCENT_RANK -> values.setDouble(row, size == 1 ? 0 : ahead / (size - 1.0));
        case CUME_DIST -> values.setDouble(row, partition.afterPeers(position) / (double) size);
        case NTILE -> values.setLong(row, tile(position, size, place.tiles()));
      }
    }
  }

  /** The first tiles take one more row each, for as long as the remainder lasts. */
  private static long tile(int position, int size, long tiles) {
    long small = size / tiles;
    long inLargeTiles = (size % tiles) * (small + 1);
    return 1
        + (position < inLargeTiles
            ? position / (small + 1)
            : size % tiles + (position - inLargeTiles) / small);
  }
}
