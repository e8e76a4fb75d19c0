package io.sluice.engine.catalog;

import com.google.common.collect.Streams;
import io.sluice.core.lookup.LookupSpec;
import io.sluice.core.result.EmitEverySpec;
import io.sluice.core.spi.Field;
import io.sluice.engine.circuit.Blueprint;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.StateLayout;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A materialized view or a standing query: a query that runs with no client.
 *
 * @param target for a standing query, the sink or memory stream that it writes to
 * @param cluster absent if it runs in the gateway
 */
public record Durable(
    Blueprint blueprint, Optional<ObjectName> target, Optional<ClusterPlan> cluster) {
  /** Whether a query that runs this definition also runs the other. It is never stored. */
  boolean runsAs(Durable other) {
    // A running lookup reads a table's columns by position, so only more at the end can do no harm.
    return description().equals(other.description())
        && Streams.zip(
                tableColumns(),
                other.tableColumns(),
                (before, after) -> Collections.indexOfSubList(after, before) == 0)
            .allMatch(fits -> fits);
  }

  private Stream<List<Field>> tableColumns() {
    return blueprint
        .plan()
        .operators()
        .filter(LookupSpec.class::isInstance)
        .map(lookup -> ((LookupSpec) lookup).join().right());
  }

  private List<Object> description() {
    Plan plan = blueprint.plan();
    return List.of(
        plan.explain(),
        plan.columns(),
        StateLayout.of(plan.root()),
        cluster.map(job -> job.stages().sinkKey()));
  }

  /** Whether it cuts windows from a view, or is a view that may pass another's time on. */
  public boolean usesTimeOfViews() {
    return blueprint
        .plan()
        .everyScan()
        .map(PlanNode.Scan::stream)
        .anyMatch(
            read ->
                read.view() != null
                    && (!read.isRelation()
                        || (target.isEmpty() && !blueprint.plan().time().columns().isEmpty())));
  }

  /**
   * Whether a replay gives each row with the same entry, as it does unless the wall clock gives it.
   */
  public boolean isRepeatable() {
    return !blueprint.plan().has(EmitEverySpec.class);
  }

  public List<Field> columns() {
    return blueprint.plan().columns();
  }
}
