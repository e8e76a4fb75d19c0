package io.sluice.planner.codegen;

import static io.sluice.planner.types.SluiceTypeFactory.toSluice;

import io.sluice.core.batch.Values;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.function.DateBinOperator;
import io.sluice.planner.function.PluginOperator;
import io.sluice.planner.function.RowtimeOperator;
import io.sluice.planner.runtime.MonotoneFunction;
import io.sluice.planner.types.SluiceTypeFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.avatica.util.TimeUnitRange;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Knows the functions of one column that never fall as it grows. */
final class Monotonicity {
  private static final Set<TimeUnitRange> UNITS =
      EnumSet.of(
          TimeUnitRange.YEAR,
          TimeUnitRange.QUARTER,
          TimeUnitRange.MONTH,
          TimeUnitRange.WEEK,
          TimeUnitRange.DAY,
          TimeUnitRange.HOUR,
          TimeUnitRange.MINUTE,
          TimeUnitRange.SECOND,
          TimeUnitRange.MILLISECOND);

  private Monotonicity() {}

  /** The column, or ROWTIME, of which the expression is such a function. It may be the column. */
  static @Nullable RexNode argumentOf(RexNode expression) {
    // It does not check its range, and so is monotone only if no calendar follows.
    RexNode part =
        isCall(expression, "TIMESTAMP_MILLIS")
            ? ((RexCall) expression).getOperands().get(0)
            : expression;
    while (part != null && !(part instanceof RexInputRef) && !isRowtime(part)) {
      part = part instanceof RexCall call ? operandOf(call) : null;
    }
    return part;
  }

  static MonotoneFunction compile(RexNode function, RexNode column) {
    DataType type = toSluice(column.getType());
    List<RelDataType> steps = new ArrayList<>();
    LoopWriter writer = new LoopWriter(List.of(new Field("argument", type)), false);
    writer.compute(Map.of(0, overFirstInput(function, steps)));
    steps.removeIf(SluiceTypeFactory::isAny);
    long unit = type.kind() == TypeKind.DATE ? Duration.ofDays(1).toMillis() : 1;
    boolean ofTime = steps.stream().anyMatch(SqlTypeUtil::isDatetime);
    // The compiled code would wrap a number that the column cannot hold.
    long largest =
        switch (type.kind()) {
          case TINYINT -> Byte.MAX_VALUE;
          case SMALLINT -> Short.MAX_VALUE;
          case INTEGER -> Integer.MAX_VALUE;
          default -> Long.MAX_VALUE;
        };
    return new MonotoneFunction(
        writer.source(),
        type,
        toSluice(function.getType()),
        Math.max(-largest - 1, ofTime ? Values.FIRST_INSTANT / unit : Long.MIN_VALUE),
        Math.min(largest, ofTime ? Values.LAST_INSTANT / unit : Long.MAX_VALUE),
        SqlTypeUtil.isIntType(steps.get(0)) || SqlTypeUtil.isDatetime(steps.get(0)));
  }

  static boolean isRowtime(RexNode expression) {
    return expression instanceof RexCall call && call.getOperator() instanceof RowtimeOperator;
  }

  /** Notes the type after each step, from the column outwards. */
  private static RexNode overFirstInput(RexNode function, List<RelDataType> steps) {
    RexNode result = new RexInputRef(0, function.getType());
    if (function instanceof RexCall call && !isRowtime(call)) {
      List<RexNode> operands = new ArrayList<>(call.getOperands());
      operands.replaceAll(
          operand ->
              ConstantEvaluator.isConstant(operand) ? operand : overFirstInput(operand, steps));
      result = call.clone(call.getType(), operands);
    }
    steps.add(function.getType());
    return result;
  }

  /** Months are not added monotonically: 30 January at noon passes 31 January at midnight. */
  private static @Nullable RexNode operandOf(RexCall call) {
    List<RexNode> operands = call.getOperands();
    if (ColumnConditions.isCast(call)) {
      RelDataType from = operands.get(0).getType();
      // As a time, an ANY of seconds is later than many a greater one of milliseconds.
      return (SluiceTypeFactory.isAny(from)
              ? SqlTypeUtil.isNumeric(call.getType())
              : isOrdered(call.getType()) && isOrdered(from))
          ? operands.get(0)
          : null;
    }
    if (isCall(call, "UNIX_MILLIS") || isCall(call, "UNIX_SECONDS")) {
      return operands.get(0);
    }
    if (call.getOperator() instanceof DateBinOperator) {
      return SqlTypeUtil.isTimestamp(operands.get(0).getType())
              && ConstantEvaluator.isConstant(operands.get(2))
          ? operands.get(0)
          : null;
    }
    if (operands.size() != 2) {
      return null;
    }
    RexNode first = operands.get(0);
    RexNode second = operands.get(1);
    return switch (call.getKind()) {
      case FLOOR, CEIL -> isOrdered(first.getType()) && isUnit(second, UNITS) ? first : null;
      case EXTRACT ->
          isUnit(first, Set.of(TimeUnitRange.YEAR)) && isOrdered(second.getType()) ? second : null;
      case PLUS, MINUS ->
          ConstantEvaluator.isConstant(second) && isShift(first.getType(), second.getType())
              ? first
              : null;
      default -> null;
    };
  }

  private static boolean isShift(RelDataType value, RelDataType amount) {
    return SqlTypeUtil.isTimestamp(value)
        ? SqlTypeName.DAY_INTERVAL_TYPES.contains(amount.getSqlTypeName())
        : SqlTypeUtil.isIntType(value) && SqlTypeUtil.isIntType(amount);
  }

  static boolean isOrdered(RelDataType type) {
    return SqlTypeUtil.isNumeric(type) || SqlTypeUtil.isTimestamp(type) || SqlTypeUtil.isDate(type);
  }

  private static boolean isUnit(RexNode operand, Set<TimeUnitRange> units) {
    return operand instanceof RexLiteral literal
        && literal.getValue() instanceof TimeUnitRange unit
        && units.contains(unit);
  }

  static boolean isCall(RexNode expression, String name) {
    return expression instanceof RexCall call
        && !(call.getOperator() instanceof PluginOperator)
        && call.getOperator().getName().equals(name);
  }
}
