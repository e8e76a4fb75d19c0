package io.sluice.planner.finite;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.Field;
import io.sluice.planner.over.WindowFrame;
import io.sluice.planner.over.WindowFunction;
import io.sluice.planner.spill.PagedRows;
import java.util.List;

/** Computes one {@link WindowFunction} for each row of one partition after another, in order. */
interface OverColumn {
  static OverColumn of(
      WindowFunction function, List<Field> input, PagedRows rows, OperatorContext context) {
    if (function instanceof WindowFunction.Aggregate aggregate) {
      return new FrameAggregate(aggregate, input, rows, context);
    }
    if (function instanceof WindowFunction.Lag lag) {
      return new Lagged(lag, rows);
    }
    return function instanceof WindowFunction.Nth nth
        ? new NthValue(nth, rows, context)
        : new Placed((WindowFunction.Place) function);
  }

  /** Called before the first row of each partition. */
  default void begin(OverPartition partition) {}

  /** Sets the value of the current row, unless that is a row error. */
  boolean compute(OverPartition partition, ColumnBuilder values, int row);

  default long bytes() {
    return 0;
  }

  /** LAG and LEAD. */
  final class Lagged implements OverColumn {
    private final WindowFunction.Lag lag;
    private final PagedRows.Cursor here;
    private final PagedRows.Cursor there;

    /** How many rows that count are before the current one, and how many before {@link #next}. */
    private long before;

    private long passed;
    private long next;

    Lagged(WindowFunction.Lag lag, PagedRows rows) {
      this.lag = lag;
      here = rows.newCursor();
      there = rows.newCursor();
    }

    @Override
    public void begin(OverPartition partition) {
      before = 0;
      passed = 0;
      next = partition.first();
    }

    @Override
    public boolean compute(OverPartition partition, ColumnBuilder values, int row) {
      boolean counts = counts(here, partition.position());
      long wanted = before - lag.offset() - (lag.offset() < 0 && !counts ? 1 : 0);
      before += counts ? 1 : 0;
      for (; wanted >= 0 && next < partition.end(); next++) {
        if (counts(there, next)) {
          if (passed == wanted) {
            int found = there.seek(next);
            values.copy(row, there.columns()[lag.column()], found);
            return true;
          }
          passed++;
        }
      }
      if (lag.otherwise() == null) {
        values.setNull(row);
      } else {
        int own = here.seek(partition.position());
        values.copy(row, here.columns()[lag.otherwise()], own);
      }
      return true;
    }

    private boolean counts(PagedRows.Cursor cursor, long position) {
      if (!lag.ignoreNulls() || lag.offset() == 0) {
        return true;
      }
      int row = cursor.seek(position);
      return !cursor.columns()[lag.column()].isNull(row);
    }
  }

  /** NTH_VALUE. */
  final class NthValue implements OverColumn {
    private final WindowFunction.Nth nth;
    private final PagedRows.Cursor cursor;
    private final OperatorContext context;
    private long from;
    private long to;

    NthValue(WindowFunction.Nth nth, PagedRows rows, OperatorContext context) {
      this.nth = nth;
      this.context = context;
      cursor = rows.newCursor();
    }

    @Override
    public void begin(OverPartition partition) {
      from = partition.first();
      to = from;
    }

    @Override
    public boolean compute(OverPartition partition, ColumnBuilder values, int row) {
      context.checkAlive();
      from = partition.frameStart(nth.frame(), from);
      to = partition.frameEnd(nth.frame(), to);
      boolean allCount =
          !nth.ignoreNulls() && nth.frame().exclusion() == WindowFrame.Exclusion.NO_OTHERS;
      long passed = allCount ? Math.min(nth.position() - 1, Math.max(0, to - from)) : 0;
      for (long other = from + passed; other < to; other++) {
        int found = cursor.seek(other);
        Column source = cursor.columns()[nth.column()];
        if (!partition.excludes(nth.frame(), other)
            && !(nth.ignoreNulls() && source.isNull(found))
            && ++passed == nth.position()) {
          values.copy(row, source, found);
          return true;
        }
      }
      values.setNull(row);
      return true;
    }
  }

  /** ROW_NUMBER and its kin. */
  record Placed(WindowFunction.Place place) implements OverColumn {
    @Override
    public boolean compute(OverPartition partition, ColumnBuilder values, int row) {
      long first = partition.first();
      long size = partition.end() - first;
      switch (place.kind()) {
        case ROW_NUMBER -> values.setLong(row, partition.position() - first + 1);
        case RANK -> values.setLong(row, partition.firstPeer() - first + 1);
        case DENSE_RANK -> values.setLong(row, partition.peerGroups());
        case PERCENT_RANK ->
            values.setDouble(
                row,
                size == 1 ? 0 : (double) (partition.firstPeer() - first) / (double) (size - 1));
        case CUME_DIST ->
            values.setDouble(row, (double) (partition.afterPeers() - first) / (double) size);
        case NTILE -> values.setLong(row, tile(partition.position() - first, size, place.tiles()));
      }
      return true;
    }

    /** The first tiles take one more row each, for as long as the remainder lasts. */
    private static long tile(long position, long size, long tiles) {
      long small = size / tiles;
      long inLargeTiles = (size % tiles) * (small + 1);
      return 1
          + (position < inLargeTiles
              ? position / (small + 1)
              : size % tiles + (position - inLargeTiles) / small);
    }
  }
}
