package io.sluice.engine.snapshot;

import io.sluice.engine.catalog.Catalog;
import io.sluice.planner.plan.PlanNode;
import java.util.List;
import java.util.function.Consumer;

/** Gives plain SELECTs their input. */
public interface Snapshots {
  /** One consistent cut of all these scans. May wait for a few seconds. */
  Snapshot take(List<PlanNode.Scan> scans, Catalog catalog, Consumer<String> warnings)
      throws InterruptedException;
}
