package io.sluice.planner.plan;

import io.sluice.core.scan.Split;
import io.sluice.planner.scan.ScanHost;
import io.sluice.planner.spill.TemporaryFile;

/** What a {@link FiniteRun} asks of the query that hosts it. */
public interface FiniteHost extends ScanHost {
  /** The same rows each time that it is asked for one scan. */
  Split split(PlanNode.Scan scan);

  TemporaryFile newTemporaryFile();
}
