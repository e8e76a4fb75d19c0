package io.sluice.planner.analysis;

import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalAsofJoin;
import org.apache.calcite.rex.RexShuttle;

/** Rewrites the expressions of one node of the algebra. */
public final class RelExpressions {
  private RelExpressions() {}

  /**
   * Calcite's own {@code accept} skips a MATCH_CONDITION, and fails if the ON beside it changes.
   */
  public static RelNode rewrite(RelNode rel, RexShuttle shuttle) {
    if (!(rel instanceof LogicalAsofJoin join)) {
      return rel.accept(shuttle);
    }
    return join.copy(
        join.getTraitSet(),
        join.getCondition().accept(shuttle),
        join.getMatchCondition().accept(shuttle),
        join.getLeft(),
        join.getRight());
  }
}
