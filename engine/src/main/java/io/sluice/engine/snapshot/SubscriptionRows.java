package io.sluice.engine.snapshot;

import io.sluice.connectors.intake.Problem;
import io.sluice.core.batch.Batch;
import io.sluice.core.scan.ColumnStatistics;
import io.sluice.core.scan.CompositeSplit;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.journal.Slice;
import io.sluice.engine.log.ScanReader;
import io.sluice.engine.subscription.Unacknowledged;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.plan.PlanNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The rows of a subscription that are not acknowledged. */
record SubscriptionRows(Unacknowledged backlog) implements FixedRows {
  @Override
  public Split read(PlanNode.Scan scan, Consumer<Problem> problems, Consumer<String> warnings) {
    ScanReader reader = new ScanReader(scan, null, problems, warnings);
    SegmentSplits segments = new SegmentSplits(null, reader);
    List<Slice.Stored> stored = backlog.kept().segments();
    List<Split> fresh = FreshSplit.of(backlog.kept().fresh(), reader);
    return new CompositeSplit() {
      @Override
      protected List<Split> partsPassing(ScanFilter filter) {
        List<Split> parts = new ArrayList<>();
        // It comes first, or a reader with a LIMIT would go on past it.
        backlog
            .loss()
            .map(error -> new Dropped(scan, backlog, error))
            .filter(dropped -> filter.mayPass(dropped::statistics))
            .ifPresent(parts::add);
        stored.forEach(rows -> segments.add(rows, filter, parts));
        fresh.stream().filter(part -> filter.mayPass(part::statistics)).forEach(parts::add);
        return parts;
      }
    };
  }

  /** The rows that are gone. A query that cannot rule them out by their positions fails. */
  private record Dropped(PlanNode.Scan scan, Unacknowledged backlog, SluiceException error)
      implements Split {
    @Override
    public Iterator<Batch> read(ScanFilter filter, boolean timed) {
      if (filter.mayPass(this::statistics)) {
        throw error;
      }
      return Collections.emptyIterator();
    }

    @Override
    public boolean isLost() {
      return true;
    }

    @Override
    public Optional<ColumnStatistics> statistics(int column) {
      return column != ROWTIME && scan.columns().get(column).field().equals(StreamSchema.POSITION)
          ? Optional.of(
              new ColumnStatistics(0, backlog.acknowledged() + 1, backlog.kept().firstEvent()))
          : Optional.empty();
    }
  }
}
