package io.sluice.planner.translate;

import io.sluice.core.convert.Casts;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.window.WindowSeriesSpec;
import io.sluice.planner.codegen.ColumnConditions;
import io.sluice.planner.codegen.ConstantEvaluator;
import io.sluice.planner.function.Placeholders;
import io.sluice.planner.function.UseOperator;
import io.sluice.planner.function.WrittenOrder;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * How far a plain SELECT fills: one that asks for a range of time is not to be filled up to its
 * stream's latest event.
 */
record FillRange(Relation events) {
  /** As {@link WindowSeriesSpec#fillsBefore}, for rows that meet all the conditions. */
  long endOf(List<RexNode> conditions) {
    return conditions.stream().mapToLong(this::endOf).min().orElse(Long.MAX_VALUE);
  }

  private long endOf(RexNode condition) {
    if (condition instanceof RexCall call) {
      List<RexNode> operands = call.getOperands();
      if (call.isA(SqlKind.AND) || call.getOperator() instanceof WrittenOrder) {
        return endOf(call.isA(SqlKind.AND) ? operands : operands.subList(0, 1));
      }
      if (call.isA(SqlKind.SEARCH)) {
        return endOf(RexUtil.expandSearch(Expressions.REX, null, call));
      }
      if (call.isA(SqlKind.ORDER_COMPARISON) || call.isA(SqlKind.EQUALS)) {
        for (int side = 0; side < 2; side++) {
          RexNode tested = withoutCasts(operands.get(side));
          if ((isTime(tested) || Expressions.isBound(tested))
              && ConstantEvaluator.isConstant(operands.get(1 - side))) {
            SqlKind kind = side == 0 ? call.getKind() : call.getKind().reverse();
            return endOf(operands.get(side), kind, operands.get(1 - side));
          }
        }
      }
    }
    return readsTime(condition) ? WindowSeriesSpec.UP_TO_LAST_ROW : Long.MAX_VALUE;
  }

  private long endOf(RexNode tested, SqlKind kind, RexNode limit) {
    if (kind == SqlKind.GREATER_THAN || kind == SqlKind.GREATER_THAN_OR_EQUAL) {
      return Long.MAX_VALUE;
    }
    RelDataType type = ColumnConditions.typed(tested).getType();
    Constant given = ConstantEvaluator.evaluate(Placeholders.pin(ColumnConditions.typed(limit)));
    boolean instant =
        SqlTypeUtil.isTimestamp(type)
            || given.type().kind() == TypeKind.DATETIME
            || (given.value() instanceof Long && events.source().traits().time().inMillis());
    if (instant
        && Casts.tryCast(given.value(), given.type(), DataType.DATETIME) instanceof Long time) {
      return kind == SqlKind.LESS_THAN ? time : time + 1;
    }
    return WindowSeriesSpec.UP_TO_LAST_ROW;
  }

  private boolean readsTime(RexNode condition) {
    List<RexNode> one = List.of(condition);
    return !Expressions.find(one, this::isTime).isEmpty()
        || Expressions.inputsOf(one).asList().stream()
            .anyMatch(column -> events.source().role(column) == ColumnRole.TIME);
  }

  private boolean isTime(RexNode expression) {
    return events.role(expression) == ColumnRole.TIME;
  }

  /** A cast to a DATE or a text may round the time or change its order. */
  private static RexNode withoutCasts(RexNode expression) {
    return expression instanceof RexCall call
            && (call.isA(SqlKind.CAST) || call.getOperator() instanceof UseOperator)
            && (SqlTypeUtil.isTimestamp(call.getType()) || SluiceTypeFactory.isAny(call.getType()))
        ? withoutCasts(call.getOperands().get(0))
        : expression;
  }
}
