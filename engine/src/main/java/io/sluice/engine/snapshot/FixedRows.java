package io.sluice.engine.snapshot;

import io.sluice.connectors.intake.Problem;
import io.sluice.core.scan.Split;
import io.sluice.planner.plan.PlanNode;
import java.util.function.Consumer;

/** The rows of one stream, table or view in a snapshot. */
interface FixedRows extends AutoCloseable {
  /** Rows that the scan cannot have go to {@code problems}. */
  Split read(PlanNode.Scan scan, Consumer<Problem> problems, Consumer<String> warnings);

  /** The heap that it holds for this query alone. */
  default long bytes() {
    return 0;
  }

  @Override
  default void close() {}
}
