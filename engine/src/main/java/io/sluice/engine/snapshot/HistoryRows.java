package io.sluice.engine.snapshot;

import com.google.common.collect.Streams;
import io.sluice.connectors.intake.Problem;
import io.sluice.core.scan.Split;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.journal.Slice;
import io.sluice.engine.log.ScanReader;
import io.sluice.planner.plan.PlanNode;
import java.util.Objects;
import java.util.function.Consumer;

/** The retained events of a stream. None is late for a query that has them all at once. */
record HistoryRows(BaseStream stream, Slice slice) implements FixedRows {
  @Override
  public Split read(PlanNode.Scan scan, Consumer<Problem> problems, Consumer<String> warnings) {
    ScanReader reader = new ScanReader(scan, stream, problems, warnings);
    return Split.of(
        () ->
            Streams.stream(slice)
                .map(reader::read)
                .filter(Objects::nonNull)
                .map(batch -> batch.withLate(null))
                .iterator());
  }

  @Override
  public void close() {
    slice.close();
  }
}
