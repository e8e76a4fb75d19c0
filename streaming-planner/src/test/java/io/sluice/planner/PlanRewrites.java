package io.sluice.planner;

import io.sluice.core.datawindow.DataWindowSpec;
import io.sluice.core.grouping.SlidingAggregateSpec;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.time.SkipEndEdgesSpec;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.PlanNode;
import java.util.List;
import java.util.function.UnaryOperator;

/** Changes that a later planner might make to a plan, and that must leave its state usable. */
public final class PlanRewrites {
  private PlanRewrites() {}

  /** With a stateless operator after every node. */
  public static Plan padded(Plan plan) {
    return rewrite(plan, node -> new PlanNode.Step(new SkipEndEdgesSpec(), List.of(node)));
  }

  /** With data windows and their groupings as operators of their own. */
  public static Plan unfused(Plan plan) {
    return rewrite(
        plan,
        node -> {
          if (node instanceof PlanNode.Step step
              && step.operator() instanceof SlidingAggregateSpec both) {
            OperatorSpec window = new DataWindowSpec(both.window(), both.grouping().input());
            return new PlanNode.Step(
                both.grouping(), List.of(new PlanNode.Step(window, step.inputs())));
          }
          return node;
        });
  }

  /** With the events of a time window in the shards of their groups, as on a cluster. */
  public static Plan sharded(Plan plan) {
    return rewrite(
        plan,
        node ->
            node instanceof PlanNode.Step step
                    && step.operator() instanceof SlidingAggregateSpec both
                ? new PlanNode.Step(both.shardedByGroup(), step.inputs())
                : node);
  }

  private static Plan rewrite(Plan plan, UnaryOperator<PlanNode> change) {
    return new Plan(plan.columns(), rewrite(plan.root(), change), plan.streams(), plan.changing());
  }

  private static PlanNode rewrite(PlanNode node, UnaryOperator<PlanNode> change) {
    return change.apply(
        node instanceof PlanNode.Step step
            ? new PlanNode.Step(
                step.operator(),
                step.inputs().stream().map(input -> rewrite(input, change)).toList())
            : node);
  }
}
