package io.sluice.planner.codegen;

import static io.sluice.planner.codegen.RuntimeCalls.*;
import static java.util.Objects.requireNonNull;

import io.sluice.core.convert.Narrowing;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.runtime.Arithmetic;
import io.sluice.planner.runtime.DynamicValues;
import io.sluice.planner.types.SluiceTypeFactory;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Arithmetic and comparison: exact on whole numbers, and checked row by row on ANY values. */
record ArithmeticLowering(RuntimeCalls calls, CastLowering casts) {
  private static final Map<SqlKind, String> METHODS =
      Map.of(
          SqlKind.PLUS, "plus",
          SqlKind.MINUS, "minus",
          SqlKind.TIMES, "times",
          SqlKind.DIVIDE, "divide",
          SqlKind.MOD, "mod",
          SqlKind.MINUS_PREFIX, "negate");

  static boolean handles(RexCall call) {
    return METHODS.containsKey(call.getKind());
  }

  RexNode arithmetic(RexCall call, List<RexNode> operands) {
    RelDataType type = call.getType();
    String method = requireNonNull(METHODS.get(call.getKind()));
    if (operands.stream().anyMatch(operand -> SqlTypeUtil.isInterval(operand.getType()))
        || operands.size() > 2
        || SqlTypeUtil.isInterval(type)) {
      return withIntervals(call, operands);
    }
    if (operands.stream().anyMatch(operand -> SluiceTypeFactory.isAny(operand.getType()))) {
      RexNode last = casts.cast(operands.get(operands.size() - 1), DataType.ANY);
      RexNode result =
          operands.size() == 1
              ? strict(type(DataType.ANY), DynamicValues.class, "times", calls.constant(-1L), last)
              : strict(
                  type(DataType.ANY),
                  DynamicValues.class,
                  method,
                  casts.cast(operands.get(0), DataType.ANY),
                  last);
      return result;
    }
    if (SqlTypeUtil.isIntType(type)) {
      return whole(type, method, operands);
    }
    if (SqlTypeUtil.isDecimal(type)) {
      return decimal(call, operands);
    }
    List<RexNode> floats =
        operands.stream().map(operand -> casts.cast(operand, DataType.FLOAT)).toList();
    return call.getKind() == SqlKind.MOD
        ? strict(type(DataType.FLOAT), Arithmetic.class, "floatMod", floats.get(0), floats.get(1))
        : retyped(type(DataType.FLOAT), call.getOperator(), floats);
  }

  /** A method of {@link Arithmetic} on 64 bits, whose result must then fit the type. */
  RexNode whole(RelDataType type, String method, List<RexNode> operands) {
    RexNode[] wide =
        operands.stream()
            .map(operand -> casts.cast(operand, DataType.BIGINT))
            .toArray(RexNode[]::new);
    RexNode result = strict(type(DataType.BIGINT), Arithmetic.class, method, wide);
    return type.getSqlTypeName() == SqlTypeName.BIGINT
        ? result
        : strict(
            type, Narrowing.class, "fit", result, calls.constant(SluiceTypeFactory.toSluice(type)));
  }

  RexNode fitDecimal(RexNode value, RelDataType type) {
    return strict(
        type,
        Narrowing.class,
        "fitDecimal",
        value,
        calls.constant(SluiceTypeFactory.toSluice(type)));
  }

  RexNode comparison(SqlOperator operator, RexNode left, RexNode right) {
    RelDataType bool = type(DataType.BOOLEAN);
    DataType leftType = SluiceTypeFactory.toSluice(left.getType());
    DataType rightType = SluiceTypeFactory.toSluice(right.getType());
    if (operator.getKind().belongsTo(SqlKind.ORDER_COMPARISON)) {
      Stream.of(leftType, rightType).forEach(ArithmeticLowering::requireOrder);
    }
    DataType common = commonType(leftType, rightType);
    if (common == null) {
      return retyped(bool, operator, List.of(left, right));
    }
    if (leftType.kind() == TypeKind.ANY
        && (rightType.kind().isInteger() || rightType.kind() == TypeKind.FLOAT)) {
      String method = rightType.kind().isInteger() ? "compareToWhole" : "compareToFloat";
      return sign(operator, strict(type(DataType.FLOAT), DynamicValues.class, method, left, right));
    }
    List<RexNode> operands = List.of(casts.use(left, common), casts.use(right, common));
    if (common.kind() == TypeKind.FLOAT
        && operands.get(0).equals(operands.get(1))
        && (operator.getKind() == SqlKind.EQUALS || operator.getKind() == SqlKind.NOT_EQUALS)) {
      // Calcite takes x = x for true, which it is not for a NaN.
      RexNode equal = retyped(bool, SqlStdOperatorTable.GREATER_THAN_OR_EQUAL, operands);
      return operator.getKind() == SqlKind.EQUALS
          ? equal
          : retyped(bool, SqlStdOperatorTable.NOT, List.of(equal));
    }
    if (common.kind() != TypeKind.ANY) {
      return retyped(bool, operator, operands);
    }
    if (operator.getKind() == SqlKind.EQUALS || operator.getKind() == SqlKind.NOT_EQUALS) {
      RexNode equal = strict(bool, DynamicValues.class, "equal", operands.get(0), operands.get(1));
      return operator.getKind() == SqlKind.EQUALS
          ? equal
          : retyped(bool, SqlStdOperatorTable.NOT, List.of(equal));
    }
    return sign(
        operator,
        strict(
            type(DataType.FLOAT),
            DynamicValues.class,
            "compare",
            operands.get(0),
            operands.get(1)));
  }

  private static void requireOrder(DataType type) {
    if (type.kind() == TypeKind.STRUCT || type.kind() == TypeKind.ARRAY) {
      throw new SluiceException(
          ErrorCode.INVALID_QUERY,
          "values of %s can be compared only for equality; for an order, compare their parts, as in %s"
              .formatted(
                  type,
                  type.kind() == TypeKind.STRUCT ? "(a.x, a.y) < (b.x, b.y)" : "a[1] < b[1]"));
    }
  }

  private RexNode sign(SqlOperator operator, RexNode order) {
    return retyped(
        type(DataType.BOOLEAN),
        operator,
        List.of(order, casts.constant(0.0, type(DataType.FLOAT))));
  }

  /** A call of Calcite's that is NULL only when an operand is. */
  static RexNode retyped(RelDataType type, SqlOperator operator, List<RexNode> operands) {
    return REX.makeCall(
        TYPES.enforceTypeWithNullability(type, anyNullable(operands)), operator, operands);
  }

  /** The type to compare in, where Calcite's code would not get there by itself. */
  static @Nullable DataType commonType(DataType left, DataType right) {
    if (left.kind() == TypeKind.ANY || right.kind() == TypeKind.ANY) {
      DataType other = left.kind() == TypeKind.ANY ? right : left;
      return switch (other.kind()) {
        case DATETIME, DATE -> DataType.DATETIME;
        case TIME, BYTEA -> other;
        default -> DataType.ANY;
      };
    }
    if ((left.kind() == TypeKind.STRING) != (right.kind() == TypeKind.STRING)) {
      return left.kind() == TypeKind.STRING ? right : left;
    }
    if (left.kind() == TypeKind.FLOAT || right.kind() == TypeKind.FLOAT) {
      return DataType.FLOAT;
    }
    if (left.kind() == TypeKind.ARRAY || left.kind() == TypeKind.STRUCT) {
      return DataType.ANY;
    }
    return null;
  }

  private RexNode decimal(RexCall call, List<RexNode> operands) {
    List<RexNode> decimals =
        operands.stream()
            .map(
                operand ->
                    SqlTypeUtil.isDecimal(operand.getType())
                        ? operand
                        : casts.cast(operand, DataType.decimal(19, 0)))
            .toList();
    RelDataType type = call.getType();
    return fitDecimal(
        call.getKind() == SqlKind.DIVIDE
            ? strict(
                type,
                Arithmetic.class,
                "decimalDivide",
                decimals.get(0),
                decimals.get(1),
                REX.makeExactLiteral(BigDecimal.valueOf(type.getScale())))
            : retyped(type, call.getOperator(), decimals),
        type);
  }

  /** An ANY value beside an interval is a point in time if it is added to, and else a factor. */
  private RexNode withIntervals(RexCall call, List<RexNode> operands) {
    if (operands.stream().anyMatch(RexLiteral::isNullLiteral)) {
      return REX.makeNullLiteral(call.getType());
    }
    if (SqlTypeUtil.isInterval(call.getType())
        && operands.stream().anyMatch(operand -> SqlTypeUtil.isDate(operand.getType()))) {
      // Calcite would subtract days from milliseconds.
      return retyped(
          call.getType(),
          call.getOperator(),
          operands.stream().map(operand -> casts.use(operand, DataType.DATETIME)).toList());
    }
    if (operands.stream().noneMatch(operand -> SluiceTypeFactory.isAny(operand.getType()))) {
      return retyped(call.getType(), call.getOperator(), operands);
    }
    boolean shifts = call.isA(SqlKind.PLUS) || call.isA(SqlKind.MINUS);
    List<RexNode> typed =
        operands.stream()
            .map(
                operand ->
                    SluiceTypeFactory.isAny(operand.getType())
                        ? casts.use(operand, shifts ? DataType.DATETIME : DataType.BIGINT)
                        : operand)
            .sorted(
                Comparator.comparing(
                    operand -> call.isA(SqlKind.PLUS) && SqlTypeUtil.isInterval(operand.getType())))
            .toList();
    if (!shifts || SqlTypeUtil.isInterval(call.getType())) {
      return REX.makeCall(call.getOperator(), typed);
    }
    return retyped(
        type(DataType.DATETIME),
        call.isA(SqlKind.PLUS) ? SqlStdOperatorTable.DATETIME_PLUS : SqlStdOperatorTable.MINUS_DATE,
        typed);
  }
}
