package io.sluice.planner.codegen;

import static io.sluice.planner.types.SluiceTypeFactory.toSluice;

import io.sluice.core.spi.TypeKind;
import io.sluice.planner.function.ArgumentOperator;
import io.sluice.planner.function.ConstantOperator;
import io.sluice.planner.function.Placeholders;
import io.sluice.planner.function.WrittenOrder;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Knows some conditions that are a row error for no row, and so may be tested at any point. */
public final class Fallibility {
  private Fallibility() {}

  public static boolean cannotFail(RexNode expression) {
    if (expression instanceof RexInputRef
        || expression instanceof RexLiteral
        || Monotonicity.isRowtime(expression)) {
      return true;
    }
    return expression instanceof RexCall call
        && isTotal(call)
        && call.getOperands().stream().allMatch(Fallibility::cannotFail);
  }

  private static boolean isTotal(RexCall call) {
    if (call.getOperator() instanceof ConstantOperator
        || call.getOperator() instanceof ArgumentOperator
        || call.getOperator() instanceof Placeholders.Placeholder
        || call.getOperator() instanceof WrittenOrder) {
      return true;
    }
    List<RelDataType> types =
        call.getOperands().stream()
            .map(operand -> ColumnConditions.typed(operand).getType())
            .toList();
    if (call.isA(SqlKind.IS_NULL) || call.isA(SqlKind.IS_NOT_NULL)) {
      return true;
    }
    if (types.isEmpty() || types.stream().anyMatch(SluiceTypeFactory::isAny)) {
      return false;
    }
    if (ColumnConditions.isCast(call)) {
      return call.getOperands().get(0) instanceof RexLiteral
          || (Placeholders.in(call) != null && ConstantEvaluator.isConstant(call))
          || !ColumnConditions.withoutExactCasts(call).equals(call)
          || (SqlTypeUtil.isNumeric(types.get(0))
              && toSluice(call.getType()).kind() == TypeKind.FLOAT)
          || (SqlTypeUtil.isDatetime(types.get(0)) && SqlTypeUtil.isDate(call.getType()));
    }
    return switch (call.getKind()) {
      case AND, OR, NOT, IS_TRUE, IS_FALSE, IS_NOT_TRUE, IS_NOT_FALSE -> true;
      case EQUALS, NOT_EQUALS, LESS_THAN, LESS_THAN_OR_EQUAL, GREATER_THAN, GREATER_THAN_OR_EQUAL ->
          types.stream().allMatch(SqlTypeUtil::isNumeric)
              || (toSluice(types.get(0)).equals(toSluice(types.get(1)))
                  && toSluice(types.get(0)).fields().isEmpty());
      case LIKE -> types.size() == 2 && types.stream().allMatch(SqlTypeUtil::isCharacter);
      case FLOOR, PLUS, MINUS -> SqlTypeUtil.isTimestamp(types.get(0));
      default -> false;
    };
  }
}
