package io.sluice.engine.snapshot;

import com.google.common.math.LongMath;
import io.sluice.core.batch.Batch;
import io.sluice.core.scan.ColumnStatistics;
import io.sluice.core.scan.CompositeSplit;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.journal.LatestTimes;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.ScanColumn;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/**
 * The events that a history no longer has. A query that cannot rule them out by their times fails.
 *
 * @param kept the oldest of the events that it has
 */
record LostEvents(
    BaseStream stream, PlanNode.Scan scan, LatestTimes latest, List<Split> kept, String error)
    implements Split {
  /** A count of any unit of time that is a whole number of milliseconds. */
  private static final long MILLION = 1_000_000;

  @Override
  public Iterator<Batch> read(ScanFilter filter, boolean timed) {
    if (filter.mayPass(this::statistics)) {
      throw new SluiceException(ErrorCode.HISTORY_LOST, error);
    }
    return Collections.emptyIterator();
  }

  @Override
  public boolean isLost() {
    return true;
  }

  @Override
  public Optional<ColumnStatistics> statistics(int column) {
    if (column == ROWTIME) {
      return upTo(latest.rowtime(), 0);
    }
    ScanColumn read = scan.columns().get(column);
    TypeKind kind = read.field().type().kind();
    boolean isTime =
        read.origin() == ScanColumn.Origin.FIELD
            && read.label().equalsIgnoreCase(stream.schema().timeField());
    if (kind == TypeKind.DATETIME) {
      return isTime
          ? upTo(latest.rowtime(), 0)
          : upTo(latest.columns().getOrDefault(read.label(), Long.MIN_VALUE), 1);
    }
    if (!isTime || !(kind.isInteger() || (kind == TypeKind.ANY && countsTime(column)))) {
      return Optional.empty();
    }
    long millisPerMillion = stream.binding().toDatetime(MILLION);
    return upTo(
        millisPerMillion >= MILLION
            ? Math.floorDiv(latest.rowtime(), millisPerMillion / MILLION)
            : LongMath.saturatedMultiply(latest.rowtime() + 1, MILLION / millisPerMillion) - 1,
        0);
  }

  /** Times that are text have another order. The kept events tell how the senders write them. */
  private boolean countsTime(int column) {
    Iterator<Batch> oldest = CompositeSplit.of(kept).read(ScanFilter.NONE, false);
    return oldest.hasNext() && oldest.next().column(column).box(0, DataType.ANY) instanceof Long;
  }

  private static Optional<ColumnStatistics> upTo(long time, long nulls) {
    return Optional.of(new ColumnStatistics(nulls, Long.MIN_VALUE, time));
  }
}
