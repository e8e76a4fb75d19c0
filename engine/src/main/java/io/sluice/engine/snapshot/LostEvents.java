package io.sluice.engine.snapshot;

import io.sluice.core.batch.Batch;
import io.sluice.core.scan.ColumnStatistics;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import io.sluice.engine.journal.LatestTimes;
import io.sluice.planner.plan.ScanColumn;
import java.util.Collections;
import java.util.Iterator;
import java.util.Optional;

/**
 * The events that a history no longer has. A query that cannot rule them out by their times fails.
 */
record LostEvents(AbsentTimes times, LatestTimes latest, String error) implements Split {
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
    return times
        .statistics(column, Long.MIN_VALUE, latest.rowtime())
        .or(() -> ofOtherTime(times.scan().columns().get(column)));
  }

  private Optional<ColumnStatistics> ofOtherTime(ScanColumn column) {
    return column.field().type().kind() == TypeKind.DATETIME
        ? Optional.of(
            new ColumnStatistics(
                1, Long.MIN_VALUE, latest.columns().getOrDefault(column.label(), Long.MIN_VALUE)))
        : Optional.empty();
  }
}
