package io.sluice.engine.snapshot;

import com.google.common.math.LongMath;
import io.sluice.core.batch.Batch;
import io.sluice.core.scan.ColumnStatistics;
import io.sluice.core.scan.CompositeSplit;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.ScanColumn;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/**
 * What is known of the times of events that a history does not have, as statistics of a scan's
 * columns by which a filter may rule them out.
 *
 * @param kept some of the events that it has
 */
record AbsentTimes(BaseStream stream, PlanNode.Scan scan, List<Split> kept) {
  /** A count of any unit of time that is a whole number of milliseconds. */
  private static final long MILLION = 1_000_000;

  /** For events whose times are in a range. Empty for a column that is not their time. */
  Optional<ColumnStatistics> statistics(int column, long earliest, long latest) {
    if (column == Split.ROWTIME) {
      return Optional.of(new ColumnStatistics(0, earliest, latest));
    }
    ScanColumn read = scan.columns().get(column);
    TypeKind kind = read.field().type().kind();
    if (read.origin() != ScanColumn.Origin.FIELD
        || !read.label().equalsIgnoreCase(stream.schema().timeField())) {
      return Optional.empty();
    }
    if (kind == TypeKind.DATETIME) {
      return statistics(Split.ROWTIME, earliest, latest);
    }
    return kind.isInteger() || (kind == TypeKind.ANY && countsTime(column))
        ? Optional.of(
            new ColumnStatistics(
                0,
                earliest == Long.MIN_VALUE ? earliest : count(earliest),
                Math.max(count(latest), LongMath.saturatedSubtract(count(latest + 1), 1))))
        : Optional.empty();
  }

  /** A time in the stream's unit, rounded down. */
  private long count(long millis) {
    long millisPerMillion = stream.binding().toDatetime(MILLION);
    return millisPerMillion >= MILLION
        ? Math.floorDiv(millis, millisPerMillion / MILLION)
        : LongMath.saturatedMultiply(millis, MILLION / millisPerMillion);
  }

  /** Times that are text have another order. The kept events tell how the senders write them. */
  private boolean countsTime(int column) {
    Iterator<Batch> oldest = CompositeSplit.of(kept).read(ScanFilter.NONE, false);
    return oldest.hasNext() && oldest.next().column(column).box(0, DataType.ANY) instanceof Long;
  }
}
