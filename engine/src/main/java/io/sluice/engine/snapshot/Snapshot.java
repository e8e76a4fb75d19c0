package io.sluice.engine.snapshot;

import io.sluice.core.batch.Batch;
import io.sluice.planner.plan.PlanNode;
import java.util.Iterator;

/** The rows of some streams, tables and views at one moment. */
public interface Snapshot extends AutoCloseable {
  /**
   * The scan's columns, in arrival order and with each row's rowtime as its start. It gives the
   * same rows each time. Iterating may block.
   */
  Iterator<Batch> read(PlanNode.Scan scan);

  @Override
  void close();
}
