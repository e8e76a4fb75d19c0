package io.sluice.core.temporal;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.state.RowStore;
import io.sluice.core.state.TimedTable;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows whose outcome the clock may change. Each is filed under a time that follows from its
 * values and the clock, so a removal finds it with no index. Methods work on the row last loaded.
 */
final class FiledRows {
  private static final long NO_FLIP = Long.MAX_VALUE;

  private final RowStore values;

  /** The loaded row, and then a time. */
  private final Column[] loaded;

  private final long[] time = new long[1];
  private final ClockCondition.Evaluator evaluator;

  /** By their next flips. */
  final TimedTable waiting;

  /** Those with no flip to come, by their last, in case the clock steps back. */
  final TimedTable settled;

  private long[] flips = {};

  FiledRows(TemporalFilterSpec spec, TimedTable.Opener tables, OperatorContext context) {
    values = new RowStore(spec.input());
    values.set(0, Rows.nulls(spec.input()).columnArray(), 0);
    loaded = Arrays.copyOf(values.columns(), spec.input().size() + 1);
    loaded[spec.input().size()] = new LongColumn(time, null);
    evaluator = spec.condition().create(loaded, context);
    waiting = tables.open("waiting", TemporalFilterSpec.withTime(spec.input()));
    settled = tables.open("settled", TemporalFilterSpec.withTime(spec.input()));
  }

  void load(Column[] source, int row, long now) {
    values.clear(0);
    values.set(0, source, row);
    flips = evaluator.flips(now);
  }

  /** As {@link ClockCondition.Evaluator#outcome}. */
  @Nullable List<@Nullable Object> outcome(long at, boolean reports) {
    return evaluator.outcome(at, reports);
  }

  /** A time from which the row has the outcome that it keeps for ever. */
  long finalTime(long now) {
    return flips.length == 0 ? now : Math.max(now, flips[flips.length - 1]);
  }

  /** Whether the row flips after one time, and by another. */
  boolean flipsBetween(long after, long by) {
    return nextFlip(after) <= by;
  }

  /** Keeps the row, unless it settled by the safe time. */
  void file(long now, long safeTime) {
    TimedTable table = placeAt(now);
    if (table != null && time[0] > safeTime) {
      table.add(loaded, 0);
    }
  }

  /** Removes the row from where it is filed as of a time, and says whether it was there. */
  boolean unfile(long asOf) {
    TimedTable table = placeAt(asOf);
    return table != null && table.remove(loaded, 0);
  }

  /** The row's table as of a time, and its time there in the last column. */
  private @Nullable TimedTable placeAt(long asOf) {
    if (flips.length == 0) {
      return null;
    }
    long next = nextFlip(asOf);
    time[0] = next == NO_FLIP ? flips[flips.length - 1] : next;
    return next == NO_FLIP ? settled : waiting;
  }

  private long nextFlip(long after) {
    for (long flip : flips) {
      if (flip > after) {
        return flip;
      }
    }
    return NO_FLIP;
  }
}
