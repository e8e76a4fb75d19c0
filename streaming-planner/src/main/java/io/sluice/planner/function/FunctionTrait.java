package io.sluice.planner.function;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexVisitorImpl;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlLikeOperator;
import org.jspecify.annotations.Nullable;

/** What those who schedule an expression must know of the functions in it. */
public enum FunctionTrait {
  /** A call may take far longer than the size of its arguments suggests. */
  MAY_RUN_LONG,
  /** It draws random numbers, which with a seed come in the order of the rows. */
  RANDOM;

  /** Whether a call in the expressions has it. */
  public boolean isIn(List<RexNode> expressions) {
    Set<FunctionTrait> found = EnumSet.noneOf(FunctionTrait.class);
    new RexVisitorImpl<@Nullable Void>(true) {
      @Override
      public @Nullable Void visitCall(RexCall call) {
        found.addAll(of(call.getOperator()));
        return super.visitCall(call);
      }
    }.visitEach(expressions);
    return found.contains(this);
  }

  /** Whether the built-in function of this name has it. */
  public boolean isOf(String function) {
    return BuiltInFunctions.traits(function).contains(this);
  }

  private static Set<FunctionTrait> of(SqlOperator operator) {
    return operator instanceof PluginOperator
            || operator instanceof ObjectFunction.Call
            || operator instanceof SeriesOperator
            || operator instanceof SqlLikeOperator
        ? Set.of(MAY_RUN_LONG)
        : BuiltInFunctions.traits(operator.getName());
  }
}
