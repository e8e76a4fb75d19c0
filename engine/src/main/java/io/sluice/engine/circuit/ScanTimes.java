package io.sluice.engine.circuit;

import io.sluice.core.time.TimePolicy;
import io.sluice.planner.plan.PlanNode;

/** What a circuit must know of the time of what it scans. */
public interface ScanTimes {
  /** The rules of a stream. Those of a view have no delay and no timeout. */
  TimePolicy policyOf(PlanNode.Scan scan);

  /** Whether its times are those of the wall clock: a live source's, or processing time. */
  boolean isLive(PlanNode.Scan scan);

  /** Whether its end is that of a file, after which nothing comes. */
  boolean isFinite(PlanNode.Scan scan);
}
