package io.sluice.engine.subscription;

import static java.util.Objects.requireNonNullElse;

import io.sluice.core.operator.ChangeSelectionSpec;
import io.sluice.core.operator.LimitSpec;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.runtime.CalcSpec;
import java.util.List;
import java.util.Optional;

/**
 * A plan that gives at most one row for each row of one subscription, and keeps no state but its
 * count of rows.
 *
 * @param limit its LIMIT and OFFSET, after which no row is left out
 */
record ResumablePlan(Plan plan, LimitSpec limit) {
  private static final LimitSpec NO_LIMIT = new LimitSpec(0, Long.MAX_VALUE);

  static Optional<ResumablePlan> of(Plan plan) {
    LimitSpec limit = null;
    boolean mayDropRows = false;
    PlanNode node = plan.root();
    for (; node instanceof PlanNode.Step step; node = step.inputs().get(0)) {
      if (step.operator() instanceof CalcSpec calc) {
        mayDropRows |= !calc.onlyCopies();
      } else if (step.operator() instanceof LimitSpec first && limit == null && !mayDropRows) {
        limit = first;
      } else if (!(step.operator() instanceof ChangeSelectionSpec)) {
        return Optional.empty();
      }
    }
    return node instanceof PlanNode.Scan
        ? Optional.of(new ResumablePlan(plan, requireNonNullElse(limit, NO_LIMIT)))
        : Optional.empty();
  }

  /** With no LIMIT and OFFSET, for a result that has begun to give rows. */
  Plan unlimited() {
    return new Plan(
        plan.columns(),
        withoutLimit(plan.root()),
        plan.streams(),
        plan.changing(),
        plan.origins(),
        plan.time());
  }

  private static PlanNode withoutLimit(PlanNode node) {
    if (!(node instanceof PlanNode.Step step)) {
      return node;
    }
    PlanNode input = withoutLimit(step.inputs().get(0));
    return step.operator() instanceof LimitSpec
        ? input
        : new PlanNode.Step(step.operator(), List.of(input));
  }
}
