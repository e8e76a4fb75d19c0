package io.sluice.gateway.query;

import io.sluice.core.operator.LimitSpec;
import io.sluice.gateway.catalog.BaseStream;
import io.sluice.gateway.catalog.Catalog;
import io.sluice.gateway.catalog.ObjectName;
import io.sluice.gateway.engine.api.Caller;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.PlanNode;
import java.util.List;
import java.util.Set;

/**
 * A planned query that is to be started.
 *
 * @param catalog the one that it was planned against
 * @param lineage the streams that it reads, derived ones included
 */
public record QueryRequest(
    Caller caller, String sql, PlanNode root, Catalog catalog, Set<ObjectName> lineage) {
  /** A limit of 0 rows is none. */
  public static QueryRequest of(
      Caller caller, String sql, Plan plan, long maxRows, Catalog catalog) {
    PlanNode root =
        maxRows == 0
            ? plan.root()
            : new PlanNode.Step(new LimitSpec(0, maxRows), List.of(plan.root()));
    return new QueryRequest(caller, sql, root, catalog, catalog.lineage(plan.streams()));
  }

  BaseStream streamOf(Pipeline.Input input) {
    return catalog.base(input.scan().stream()).orElseThrow();
  }
}
