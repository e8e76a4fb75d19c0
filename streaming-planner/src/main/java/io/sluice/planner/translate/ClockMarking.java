package io.sluice.planner.translate;

import io.sluice.planner.analysis.Algebra;
import io.sluice.planner.analysis.RelExpressions;
import io.sluice.planner.function.ClockOperator;
import io.sluice.planner.function.SubqueryOperator;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelHomogeneousShuttle;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;

/**
 * Puts a {@link ClockOperator} in the place of each call for the current time in a view's query.
 */
public final class ClockMarking extends RelHomogeneousShuttle {
  private static final RexShuttle CALLS =
      new RexShuttle() {
        @Override
        public RexNode visitCall(RexCall call) {
          if (call.getOperator() instanceof SubqueryOperator subquery
              && readsClock(subquery.definition().query())) {
            throw ClockOperator.refusal(
                "inside a subquery in an expression, which is read once, when an event arrives",
                "use that event's time, or write a JOIN");
          }
          return ClockOperator.isCurrentTime(call)
              ? Expressions.REX.makeCall(call.getType(), new ClockOperator(call), List.of())
              : super.visitCall(call);
        }
      };

  private final StampInlining stamps = new StampInlining();

  private ClockMarking() {}

  public static Algebra apply(Algebra query) {
    return new Algebra(
        query.root().accept(new ClockMarking()),
        query.stateTtl(),
        query.emitEvery(),
        query.output(),
        query.aggregatesOutermost(),
        query.distinctUpdates());
  }

  @Override
  public RelNode visit(RelNode rel) {
    RelNode marked = RelExpressions.rewrite(super.visit(rel), CALLS);
    return stamps.apply(marked instanceof LogicalJoin join ? withOwnConditions(join) : marked);
  }

  private static boolean readsClock(RelNode rel) {
    List<RexNode> calls = new ArrayList<>();
    RelExpressions.rewrite(
        rel,
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            calls.add(call);
            return super.visitCall(call);
          }
        });
    return calls.stream().anyMatch(ClockOperator::isCurrentTime)
        || rel.getInputs().stream().anyMatch(ClockMarking::readsClock);
  }

  /**
   * Calcite computes a condition on one side in a projection below the join. One on the time is
   * taken back, as it may have to come after the join.
   */
  private static RelNode withOwnConditions(LogicalJoin join) {
    int leftWidth = join.getLeft().getRowType().getFieldCount();
    return join.accept(
        new RexShuttle() {
          @Override
          public RexNode visitInputRef(RexInputRef input) {
            int offset = input.getIndex() < leftWidth ? 0 : leftWidth;
            if (join.getInput(offset == 0 ? 0 : 1) instanceof Project side
                && onlyAppends(side)
                && ClockOperator.isIn(side.getProjects().get(input.getIndex() - offset))) {
              return RexUtil.shift(side.getProjects().get(input.getIndex() - offset), offset);
            }
            return input;
          }
        });
  }

  private static boolean onlyAppends(Project project) {
    RelDataType input = project.getInput().getRowType();
    return project.getProjects().size() >= input.getFieldCount()
        && RexUtil.isIdentity(project.getProjects().subList(0, input.getFieldCount()), input);
  }
}
