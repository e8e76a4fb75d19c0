package io.sluice.engine.snapshot;

import com.google.common.math.LongMath;
import io.sluice.core.batch.Batch;
import io.sluice.core.scan.ColumnStatistics;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.journal.LatestTimes;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.ScanColumn;
import java.util.Collections;
import java.util.Iterator;
import java.util.Optional;

/**
 * The events that a history no longer has. A query that cannot rule them out by their times fails.
 */
record LostEvents(BaseStream stream, PlanNode.Scan scan, LatestTimes latest, String error)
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
    if (!isTime || !(kind == TypeKind.ANY || kind.isInteger())) {
      return Optional.empty();
    }
    long millisPerMillion = stream.binding().toDatetime(MILLION);
    return upTo(
        millisPerMillion >= MILLION
            ? Math.floorDiv(latest.rowtime(), millisPerMillion / MILLION)
            : LongMath.saturatedMultiply(latest.rowtime() + 1, MILLION / millisPerMillion) - 1,
        0);
  }

  private static Optional<ColumnStatistics> upTo(long time, long nulls) {
    return Optional.of(new ColumnStatistics(nulls, Long.MIN_VALUE, time));
  }
}
