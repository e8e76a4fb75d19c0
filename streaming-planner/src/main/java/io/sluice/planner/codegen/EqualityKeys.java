package io.sluice.planner.codegen;

import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.fragment.Alternatives;
import io.sluice.planner.types.SluiceTypeFactory;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * The comparisons with constants that a condition begins with, as {@code a = 1 AND b = 'x'} does.
 *
 * @param keys each in the form of {@link Alternatives#key}
 * @param whole whether the condition has nothing else
 */
record EqualityKeys(List<RexNode> tested, List<Object> keys, boolean whole) {
  static final EqualityKeys NONE = new EqualityKeys(List.of(), List.of(), false);

  /** NULLs in the rows can double the index for each. */
  private static final int MOST_KEYS = 4;

  static EqualityKeys of(RexNode condition) {
    List<RexNode> parts =
        condition.isA(SqlKind.AND) ? ((RexCall) condition).getOperands() : List.of(condition);
    List<RexNode> tested = new ArrayList<>();
    List<Object> keys = new ArrayList<>();
    for (RexNode part : parts) {
      if (!part.isA(SqlKind.EQUALS) || keys.size() == MOST_KEYS) {
        break;
      }
      List<RexNode> sides = ((RexCall) part).getOperands();
      int constant = ConstantEvaluator.isConstant(sides.get(1)) ? 1 : 0;
      RexNode value = ColumnConditions.typed(sides.get(1 - constant));
      Object key = key(value, ColumnConditions.typed(sides.get(constant)));
      if (key == null) {
        break;
      }
      tested.add(value);
      keys.add(Alternatives.key(key));
    }
    return new EqualityKeys(tested, keys, keys.size() == parts.size());
  }

  /** Whether one index can serve both. */
  boolean isLike(EqualityKeys other) {
    return tested.equals(other.tested)
        && IntStream.range(0, keys.size())
            .allMatch(
                index ->
                    Alternatives.kind(keys.get(index))
                        .equals(Alternatives.kind(other.keys.get(index))));
  }

  /** Null unless the comparison is true just where the two have equal keys. */
  private static @Nullable Object key(RexNode tested, RexNode constant) {
    if (!ConstantEvaluator.isConstant(constant)
        || !RexUtil.isDeterministic(tested)
        || SqlTypeUtil.isInterval(constant.getType())) {
      return null;
    }
    TypeKind kind = SluiceTypeFactory.toSluice(tested.getType()).kind();
    TypeKind own = SluiceTypeFactory.toSluice(constant.getType()).kind();
    Object value;
    try {
      value = ConstantEvaluator.evaluate(constant).value();
    } catch (SluiceException e) {
      // The condition reports it, for the rows that get so far.
      return null;
    }
    if (!(value instanceof Number number && SqlTypeUtil.isNumeric(constant.getType()))) {
      boolean alike =
          switch (own) {
            case STRING, BOOLEAN -> kind == own || kind == TypeKind.ANY;
            case DATETIME, DATE, TIME -> kind == own;
            default -> false;
          };
      return alike ? value : null;
    }
    if (own.isInteger() && (kind.isInteger() || kind == TypeKind.ANY)) {
      return value;
    }
    if (kind == TypeKind.FLOAT || kind == TypeKind.ANY) {
      return Double.isNaN(number.doubleValue()) ? null : (Object) number.doubleValue();
    }
    return kind == TypeKind.DECIMAL && own != TypeKind.FLOAT
        ? new BigDecimal(number.toString())
        : null;
  }
}
