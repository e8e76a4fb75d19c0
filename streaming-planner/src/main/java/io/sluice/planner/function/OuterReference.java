package io.sluice.planner.function;

import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.apache.calcite.sql.util.SqlVisitor;

/**
 * Stands around a column of the query outside a subquery. To the subquery it is a constant, but
 * Calcite would want it grouped.
 */
public final class OuterReference extends ResolvedOperator {
  public static final OuterReference INSTANCE = new OuterReference();

  private OuterReference() {
    super("OUTER", call -> call.getOperandType(0));
  }

  @Override
  public <R> void acceptCall(
      SqlVisitor<R> visitor,
      SqlCall call,
      boolean onlyExpressions,
      SqlBasicVisitor.ArgHandler<R> handler) {
    if (!onlyExpressions) {
      super.acceptCall(visitor, call, false, handler);
    }
  }
}
