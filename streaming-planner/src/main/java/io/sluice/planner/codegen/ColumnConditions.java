package io.sluice.planner.codegen;

import static io.sluice.planner.codegen.RuntimeCalls.REX;
import static io.sluice.planner.types.SluiceTypeFactory.toSluice;

import com.google.common.collect.Maps;
import io.sluice.core.batch.ColumnStorage;
import io.sluice.core.scan.Split;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.function.Placeholders;
import io.sluice.planner.function.UseOperator;
import io.sluice.planner.function.WrittenOrder;
import io.sluice.planner.runtime.ColumnCondition;
import io.sluice.planner.runtime.ColumnCondition.Comparison.Side;
import io.sluice.planner.runtime.RunValue;
import io.sluice.planner.types.SluiceTypeFactory;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Finds what a condition asks of single columns.
 *
 * @param computes whether to evaluate bounds and compile functions of columns; if not, it knows
 *     only columns and literals
 */
public record ColumnConditions(boolean computes) {
  private static final Map<SqlKind, Side> SIDES =
      Map.of(
          SqlKind.LESS_THAN, Side.BELOW,
          SqlKind.LESS_THAN_OR_EQUAL, Side.UP_TO,
          SqlKind.EQUALS, Side.AT,
          SqlKind.GREATER_THAN_OR_EQUAL, Side.FROM,
          SqlKind.GREATER_THAN, Side.ABOVE);

  /** By column, conditions that hold wherever all of these are true. */
  Map<Integer, ColumnCondition> allOf(List<RexNode> conditions) {
    return combine(conditions, 1, ColumnCondition.AllOf::new);
  }

  /** By column, conditions that hold wherever this one is true. */
  Map<Integer, ColumnCondition> of(RexNode condition) {
    if (!(condition instanceof RexCall call) || call.getOperator() instanceof UseOperator) {
      return comparison(condition, SqlKind.EQUALS, REX.makeLiteral(true));
    }
    List<RexNode> operands = call.getOperands();
    if (call.getOperator() instanceof WrittenOrder) {
      return of(operands.get(0));
    }
    if (SIDES.containsKey(call.getKind())) {
      return comparison(operands.get(0), call.getKind(), operands.get(1));
    }
    return switch (call.getKind()) {
      case SEARCH -> of(RexUtil.expandSearch(REX, null, call));
      case AND -> allOf(operands);
      case OR -> anyOf(operands);
      case IS_TRUE -> of(operands.get(0));
      case NOT, IS_FALSE -> negation(operands.get(0));
      case IS_NOT_NULL -> on(operands.get(0), new ColumnCondition.NotNull());
      case LIKE -> like(call);
      default -> Map.of();
    };
  }

  /** In {@code ? IS NULL OR a > ?}, a value for the parameter leaves only the comparison. */
  private Map<Integer, ColumnCondition> anyOf(List<RexNode> alternatives) {
    List<RexNode> open =
        alternatives.stream().filter(one -> !Boolean.FALSE.equals(fixedValue(one))).toList();
    return combine(open, open.size(), ColumnCondition.AnyOf::new);
  }

  /** That of a constant which is the same in every run; or else null. */
  private @Nullable Object fixedValue(RexNode expression) {
    return ConstantEvaluator.isConstant(expression)
            && Placeholders.in(expression) == null
            && computes
        ? evaluate(expression)
        : null;
  }

  /** For the columns that at least so many of the conditions ask something of. */
  private Map<Integer, ColumnCondition> combine(
      List<RexNode> conditions,
      int fewest,
      Function<List<ColumnCondition>, ColumnCondition> connective) {
    Map<Integer, List<ColumnCondition>> found = new LinkedHashMap<>();
    for (RexNode condition : conditions) {
      of(condition)
          .forEach(
              (column, one) -> found.computeIfAbsent(column, unused -> new ArrayList<>()).add(one));
    }
    found.values().removeIf(some -> some.size() < fewest);
    return new LinkedHashMap<>(Maps.transformValues(found, connective::apply));
  }

  /** A NaN passes the negation of a comparison and not its opposite, but it passes every test. */
  private Map<Integer, ColumnCondition> negation(RexNode condition) {
    return condition instanceof RexCall call
            && (SIDES.containsKey(call.getKind()) || call.isA(SqlKind.NOT_EQUALS))
        ? comparison(
            call.getOperands().get(0), call.getKind().negateNullSafe(), call.getOperands().get(1))
        : comparison(condition, SqlKind.EQUALS, REX.makeLiteral(false));
  }

  private Map<Integer, ColumnCondition> like(RexCall call) {
    List<RexNode> operands = call.getOperands();
    RexNode text = withoutExactCasts(operands.get(0));
    Object pattern =
        call.getOperator().equals(SqlStdOperatorTable.LIKE)
                && operands.size() == 2
                && (SqlTypeUtil.isCharacter(text.getType())
                    || SluiceTypeFactory.isAny(text.getType()))
                && SqlTypeUtil.isCharacter(operands.get(1).getType())
            ? bound(operands.get(1))
            : null;
    return pattern == null ? Map.of() : on(text, new ColumnCondition.Like(pattern));
  }

  private Map<Integer, ColumnCondition> comparison(RexNode left, SqlKind kind, RexNode right) {
    if (ConstantEvaluator.isConstant(left) && !ConstantEvaluator.isConstant(right)) {
      return comparison(right, kind.reverse(), left);
    }
    Side side = SIDES.get(kind);
    if (side == null
        || !ConstantEvaluator.isConstant(right)
        || RexUtil.isNullLiteral(right, true)) {
      return Map.of();
    }
    RexNode tested = typed(left);
    RexNode constant = typed(right);
    // A parameter that is NULL has no type, and so neither has COALESCE(?, 0).
    if (SluiceTypeFactory.isAny(constant.getType()) && fixedValue(constant) instanceof Long whole) {
      constant = REX.makeBigintLiteral(BigDecimal.valueOf(whole));
    }
    DataType common =
        ArithmeticLowering.commonType(toSluice(tested.getType()), toSluice(constant.getType()));
    if (common != null) {
      tested = cast(tested, common);
      constant =
          cast(
              constant,
              common.kind() == TypeKind.ANY && SqlTypeUtil.isDecimal(constant.getType())
                  ? DataType.FLOAT
                  : common);
    }
    return areComparable(tested.getType(), constant.getType())
        ? comparison(tested, side, constant)
        : Map.of();
  }

  private Map<Integer, ColumnCondition> comparison(RexNode tested, Side side, RexNode constant) {
    RexNode value = withoutExactCasts(tested);
    RexNode column = Monotonicity.argumentOf(value);
    if (column == null) {
      return Map.of();
    }
    DataType type = toSluice(column.getType());
    boolean plain = column.equals(value);
    boolean whole = ColumnStorage.of(type) == ColumnStorage.LONG;
    boolean rounded =
        !plain
            && !whole
            && isCast(value)
            && toSluice(value.getType()).kind() == TypeKind.FLOAT
            && withoutExactCasts(((RexCall) value).getOperands().get(0)).equals(column);
    boolean inverted = !plain && !rounded;
    if (inverted && !(computes && (whole || type.kind() == TypeKind.ANY))) {
      return Map.of();
    }
    Object bound = bound(constant);
    return bound == null
        ? Map.of()
        : on(
            column,
            new ColumnCondition.Comparison(
                type, inverted ? Monotonicity.compile(value, column) : null, rounded, side, bound));
  }

  /** Null if it is NULL, cannot be computed or is no constant. */
  private @Nullable Object bound(RexNode constant) {
    RexNode value = withoutExactCasts(constant);
    if (!(computes ? ConstantEvaluator.isConstant(value) : value instanceof RexLiteral)
        || SluiceTypeFactory.isAny(value.getType())) {
      return null;
    }
    Placeholders.Placeholder placeholder = Placeholders.in(value);
    if (placeholder != null) {
      return new RunValue(placeholder.valueOf(value));
    }
    return evaluate(value);
  }

  private static @Nullable Object evaluate(RexNode constant) {
    try {
      return ConstantEvaluator.evaluate(constant).value();
    } catch (SluiceException e) {
      // The filter reports it, for the rows that get so far.
      return null;
    }
  }

  private static Map<Integer, ColumnCondition> on(RexNode column, ColumnCondition condition) {
    if (column instanceof RexInputRef input) {
      return Map.of(input.getIndex(), condition);
    }
    return Monotonicity.isRowtime(column) ? Map.of(Split.ROWTIME, condition) : Map.of();
  }

  private static boolean areComparable(RelDataType tested, RelDataType constant) {
    TypeKind kind = toSluice(constant).kind();
    if (SluiceTypeFactory.isAny(tested)) {
      return SqlTypeUtil.isNumeric(constant) || kind == TypeKind.STRING || kind == TypeKind.BOOLEAN;
    }
    return toSluice(tested).kind() == kind
        ? kind != TypeKind.ARRAY && kind != TypeKind.STRUCT
        : SqlTypeUtil.isExactNumeric(tested) && SqlTypeUtil.isExactNumeric(constant);
  }

  /** As lowering sees an operand that Calcite has made an ANY. */
  public static RexNode typed(RexNode operand) {
    if (!SluiceTypeFactory.isAny(operand.getType())) {
      return operand;
    }
    if (operand instanceof RexLiteral literal && !literal.isNull()) {
      return Literals.withOwnType(literal);
    }
    return isCast(operand) ? typed(((RexCall) operand).getOperands().get(0)) : operand;
  }

  private static RexNode cast(RexNode value, DataType type) {
    return type.kind() == TypeKind.ANY || toSluice(value.getType()).equals(type)
        ? value
        : REX.makeAbstractCast(SqlParserPos.ZERO, RuntimeCalls.type(type), value, false);
  }

  /** Without the casts that keep every value, or of an ANY every value that is of their type. */
  static RexNode withoutExactCasts(RexNode expression) {
    if (!isCast(expression)) {
      return expression;
    }
    RexNode operand = typed(((RexCall) expression).getOperands().get(0));
    RelDataType from = operand.getType();
    RelDataType to = expression.getType();
    boolean exact =
        switch (to.getSqlTypeName()) {
          case ANY -> true;
          case VARCHAR ->
              to.getPrecision() == RelDataType.PRECISION_NOT_SPECIFIED
                  && (SqlTypeUtil.isCharacter(from) || SluiceTypeFactory.isAny(from));
          case BOOLEAN -> SqlTypeUtil.isBoolean(from) || SluiceTypeFactory.isAny(from);
          case TINYINT, SMALLINT, INTEGER, BIGINT ->
              SqlTypeUtil.isIntType(from) && from.getPrecision() <= to.getPrecision();
          case DECIMAL ->
              SqlTypeUtil.isExactNumeric(from)
                  && from.getScale() <= to.getScale()
                  && from.getPrecision() - from.getScale() <= to.getPrecision() - to.getScale();
          case DOUBLE, TIMESTAMP, DATE, TIME -> from.getSqlTypeName() == to.getSqlTypeName();
          default -> false;
        };
    return exact ? withoutExactCasts(operand) : expression;
  }

  static boolean isCast(RexNode expression) {
    return expression instanceof RexCall call
        && call.getOperands().size() == 1
        && (call.isA(SqlKind.CAST)
            || call.isA(SqlKind.SAFE_CAST)
            || call.getOperator() instanceof UseOperator);
  }
}
