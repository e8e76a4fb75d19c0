package io.sluice.engine.query;

import io.sluice.core.time.TimePolicy;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.circuit.ScanTimes;
import io.sluice.planner.plan.PlanNode;

/** Finds the time of a scan in a catalog, also through views. */
record CatalogScanTimes(Catalog catalog) implements ScanTimes {
  @Override
  public TimePolicy policyOf(PlanNode.Scan scan) {
    return catalog.base(scan.stream()).map(BaseStream::time).orElse(TimePolicy.PROCESSING_TIME);
  }

  @Override
  public boolean isLive(PlanNode.Scan scan) {
    return catalog
        .base(scan.stream())
        .map(stream -> stream.time().live() || !stream.time().eventTime())
        .orElseGet(
            () ->
                catalog
                    .find(ObjectName.stream(scan.stream().name()))
                    .filter(
                        entry ->
                            entry.definition() instanceof Durable view
                                && view.blueprint()
                                    .plan()
                                    .root()
                                    .drivingScans()
                                    .anyMatch(this::isLive))
                    .isPresent());
  }

  @Override
  public boolean isFinite(PlanNode.Scan scan) {
    return catalog.base(scan.stream()).filter(stream -> stream.binding().isFinite()).isPresent();
  }
}
