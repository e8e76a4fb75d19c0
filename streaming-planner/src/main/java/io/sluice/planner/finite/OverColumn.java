package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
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
      return !lag.ignoreNulls() || lag.offset() == 0 || !cursor.isNull(position, lag.column());
    }
  }

  /** NTH_VALUE. */
  final class NthValue implements OverColumn {
    private final WindowFunction.Nth nth;
    private final FrameBounds bounds;
    private final PagedRows.Cursor leaving;
    private final PagedRows.Cursor cursor;
    private final OperatorContext context;

    /** So many rows count from one position up to the other. It goes no further than the nth. */
    private long counted;

    private long from;
    private long to;

    NthValue(WindowFunction.Nth nth, PagedRows rows, OperatorContext context) {
      this.nth = nth;
      this.context = context;
      bounds = new FrameBounds(nth.frame(), rows);
      leaving = rows.newCursor();
      cursor = rows.newCursor();
    }

    @Override
    public void begin(OverPartition partition) {
      bounds.begin(partition);
      restart();
    }

    @Override
    public boolean compute(OverPartition partition, ColumnBuilder values, int row) {
      bounds.follow(partition);
      if (nth.frame().exclusion() != WindowFrame.Exclusion.NO_OTHERS || bounds.start() >= to) {
        restart();
      }
      for (; from < bounds.start(); from++) {
        counted -= counts(partition, leaving, from) ? 1 : 0;
      }
      for (; counted < nth.position() && to < bounds.end(); to++) {
        counted += counts(partition, cursor, to) ? 1 : 0;
        if (to % Batch.PREFERRED_SIZE == 0) {
          context.checkAlive();
        }
      }
      if (counted == nth.position()) {
        int found = cursor.seek(to - 1);
        values.copy(row, cursor.columns()[nth.column()], found);
      } else {
        values.setNull(row);
      }
      return true;
    }

    private void restart() {
      counted = 0;
      from = bounds.start();
      to = from;
    }

    private boolean counts(OverPartition partition, PagedRows.Cursor rows, long position) {
      return !partition.excludes(nth.frame(), position)
          && !(nth.ignoreNulls() && rows.isNull(position, nth.column()));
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
