package io.sluice.planner.translate;

import com.google.common.math.LongMath;
import io.sluice.planner.codegen.ConstantEvaluator;
import java.math.RoundingMode;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * What a comparison such as {@code ABS(TIMESTAMPDIFF(SECOND, a, b)) < 5} says of the difference
 * inside it: that {@code minuend - subtrahend} is within the range. The comparison may say more, so
 * it must still be tested.
 */
record TimeDistance(RexNode minuend, RexNode subtrahend, Range range) {
  /** Whole numbers. An end that is further out than any two times are apart is open. */
  record Range(long lower, long upper) {
    static final long OPEN = 1L << 56;

    Range {
      lower = Math.max(-OPEN, Math.min(lower, OPEN));
      upper = Math.max(-OPEN, Math.min(upper, OPEN));
    }

    Range negated() {
      return new Range(-upper, -lower);
    }

    /** Maps the ends that are not open. */
    Range map(LongUnaryOperator ofLower, LongUnaryOperator ofUpper) {
      return new Range(
          lower == -OPEN ? lower : ofLower.applyAsLong(lower),
          upper == OPEN ? upper : ofUpper.applyAsLong(upper));
    }
  }

  private static final long MILLIS_PER_SECOND = 1000;

  static Optional<TimeDistance> in(RexNode condition) {
    if (!(condition instanceof RexCall call) || !call.isA(SqlKind.BINARY_COMPARISON)) {
      return Optional.empty();
    }
    boolean constantFirst = ConstantEvaluator.isConstant(call.getOperands().get(0));
    RexNode limit = call.getOperands().get(constantFirst ? 0 : 1);
    RexNode value = call.getOperands().get(constantFirst ? 1 : 0);
    SqlKind kind = constantFirst ? call.getKind().reverse() : call.getKind();
    return constant(limit)
        .flatMap(number -> allowed(kind, number))
        .flatMap(range -> within(value, range));
  }

  private static Optional<Range> allowed(SqlKind comparison, double limit) {
    long floor = (long) Math.floor(limit);
    long ceiling = (long) Math.ceil(limit);
    return Optional.ofNullable(
        switch (comparison) {
          case EQUALS -> new Range(floor, ceiling);
          case LESS_THAN -> new Range(-Range.OPEN, ceiling - 1);
          case LESS_THAN_OR_EQUAL -> new Range(-Range.OPEN, floor);
          case GREATER_THAN -> new Range(floor + 1, Range.OPEN);
          case GREATER_THAN_OR_EQUAL -> new Range(ceiling, Range.OPEN);
          default -> null;
        });
  }

  /** Works inwards, from the range of a call's value to that of its operand. */
  private static Optional<TimeDistance> within(RexNode value, Range range) {
    if (!(value instanceof RexCall call) || call.getOperands().isEmpty()) {
      return Optional.empty();
    }
    RexNode first = call.getOperands().get(0);
    if (call.isA(SqlKind.CAST) || call.isA(SqlKind.REINTERPRET)) {
      boolean keepsValue = SqlTypeUtil.isNumeric(call.getType()) && isWhole(first.getType());
      return keepsValue ? within(first, range) : Optional.empty();
    }
    if (!isWhole(call.getType())) {
      return Optional.empty();
    }
    if (isCallOf(call, "ABS")) {
      return within(first, new Range(-range.upper, range.upper));
    }
    return switch (call.getKind()) {
      case MINUS_PREFIX -> within(first, range.negated());
      case MINUS -> Optional.of(difference(first, call.getOperands().get(1), range));
      case TIMES -> factor(call).flatMap(by -> within(first, beforeMultiplying(range, by)));
      case DIVIDE ->
          factor(call)
              .filter(unused -> truncates(call))
              .flatMap(by -> within(first, beforeDividing(range, by)));
      default -> Optional.empty();
    };
  }

  private static TimeDistance difference(RexNode minuend, RexNode subtrahend, Range range) {
    if (isCallOf(minuend, "UNIX_MILLIS") && isCallOf(subtrahend, "UNIX_MILLIS")) {
      return new TimeDistance(argument(minuend), argument(subtrahend), range);
    }
    if (isCallOf(minuend, "UNIX_SECONDS") && isCallOf(subtrahend, "UNIX_SECONDS")) {
      // Each is cut to its second, and towards 1970, so they can be almost two more apart.
      return new TimeDistance(
          argument(minuend),
          argument(subtrahend),
          range.map(
              lower -> LongMath.saturatedMultiply(lower - 2, MILLIS_PER_SECOND),
              upper -> LongMath.saturatedMultiply(upper + 2, MILLIS_PER_SECOND)));
    }
    return new TimeDistance(minuend, subtrahend, range);
  }

  private static Range beforeMultiplying(Range product, long factor) {
    return product.map(
        lower -> LongMath.divide(lower, factor, RoundingMode.CEILING),
        upper -> Math.floorDiv(upper, factor));
  }

  /** A quotient is cut towards zero. */
  private static Range beforeDividing(Range quotient, long divisor) {
    LongUnaryOperator highest =
        upper ->
            upper < 0
                ? LongMath.saturatedMultiply(upper, divisor)
                : LongMath.saturatedMultiply(upper + 1, divisor) - 1;
    return quotient.map(
        lower -> LongMath.saturatedSubtract(0, highest.applyAsLong(-lower)), highest);
  }

  private static boolean truncates(RexCall division) {
    return SqlTypeUtil.isIntType(division.getType())
        || division.getOperator().equals(SqlStdOperatorTable.DIVIDE_INTEGER);
  }

  private static Optional<Long> factor(RexCall call) {
    return constant(call.getOperands().get(1))
        .filter(number -> number >= 1 && number == Math.rint(number))
        .map(Double::longValue);
  }

  /** A number, or an interval's milliseconds, that is small enough to be exact. */
  private static Optional<Double> constant(RexNode expression) {
    RelDataType type = expression.getType();
    return (isWhole(type) || SqlTypeUtil.isNumeric(type))
            && ConstantEvaluator.isConstant(expression)
            && ConstantEvaluator.evaluate(expression).value() instanceof Number number
            && Math.abs(number.doubleValue()) < 0x1p50
        ? Optional.of(number.doubleValue())
        : Optional.empty();
  }

  private static boolean isWhole(RelDataType type) {
    return SqlTypeUtil.isIntType(type)
        || (SqlTypeUtil.isDecimal(type) && type.getScale() == 0)
        || SqlTypeName.DAY_INTERVAL_TYPES.contains(type.getSqlTypeName());
  }

  private static boolean isCallOf(RexNode expression, String function) {
    return expression instanceof RexCall call && call.getOperator().getName().equals(function);
  }

  private static RexNode argument(RexNode call) {
    return ((RexCall) call).getOperands().get(0);
  }
}
