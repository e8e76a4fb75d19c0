package io.sluice.engine.snapshot;

import com.google.common.math.LongMath;
import io.sluice.core.batch.Batch;
import io.sluice.core.convert.Times;
import io.sluice.core.scan.ColumnStatistics;
import io.sluice.core.scan.CompositeSplit;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import io.sluice.core.spi.TypeKind;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.ScanColumn;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is known of the times of events that a history does not have, as statistics of a scan's
 * columns by which a filter may rule them out.
 *
 * @param kept some of the events that it has
 */
record AbsentTimes(BaseStream stream, PlanNode.Scan scan, List<Split> kept) {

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
    // The kept events tell how the senders write their times. Text has another order.
    Object written = kind.isInteger() || kind == TypeKind.ANY ? oldest(column) : null;
    Times times = stream.binding().times();
    if (!(written instanceof Long) && (!kind.isInteger() || times.infersUnit())) {
      return Optional.empty();
    }
    Times.Unit unit = times.unitOf(written);
    return Optional.of(
        new ColumnStatistics(
            0,
            earliest == Long.MIN_VALUE ? earliest : unit.count(earliest),
            Math.max(unit.count(latest), LongMath.saturatedSubtract(unit.count(latest + 1), 1))));
  }

  private @Nullable Object oldest(int column) {
    Iterator<Batch> oldest = CompositeSplit.of(kept).read(ScanFilter.NONE, false);
    return oldest.hasNext()
        ? oldest.next().column(column).box(0, scan.columns().get(column).field().type())
        : null;
  }
}
