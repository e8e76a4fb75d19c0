package io.sluice.planner.codegen;

import static java.util.Objects.requireNonNull;

import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.function.WrittenOrder;
import io.sluice.planner.runtime.KeyTest;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Finds the conditions of a filter that compare a column with a few fixed keys. */
final class KeyTests {
  private KeyTests() {}

  /**
   * Stops at a condition that can fail, as a row that a later one refuses may still be an error.
   */
  static List<KeyTest> in(List<Field> inputs, List<RexNode> conditions) {
    List<KeyTest> tests = new ArrayList<>();
    for (RexNode condition : conditions) {
      Optional<KeyTest> test = of(inputs, condition);
      test.ifPresent(tests::add);
      if (test.isPresent()
          ? inputs.get(test.get().column()).type().kind() == TypeKind.ANY
          : !cannotFail(condition)) {
        break;
      }
    }
    return List.copyOf(tests);
  }

  private static Optional<KeyTest> of(List<Field> inputs, RexNode condition) {
    if (!(condition instanceof RexCall call)) {
      return Optional.empty();
    }
    List<RexNode> operands = call.getOperands();
    if (call.getOperator() instanceof WrittenOrder) {
      return of(inputs, operands.get(0));
    }
    return switch (call.getKind()) {
      case SEARCH -> of(inputs, RexUtil.expandSearch(RuntimeCalls.REX, null, call));
      case OR -> anyOf(inputs, operands);
      case EQUALS ->
          equality(inputs, operands.get(0), operands.get(1))
              .or(() -> equality(inputs, operands.get(1), operands.get(0)));
      default -> Optional.empty();
    };
  }

  private static Optional<KeyTest> anyOf(List<Field> inputs, List<RexNode> alternatives) {
    Set<Integer> columns = new HashSet<>();
    Set<Object> keys = new HashSet<>();
    for (RexNode alternative : alternatives) {
      Optional<KeyTest> test = of(inputs, alternative);
      if (test.isEmpty()) {
        return test;
      }
      columns.add(test.get().column());
      keys.addAll(test.get().keys());
    }
    return columns.size() == 1 && keys.stream().map(Object::getClass).distinct().count() == 1
        ? Optional.of(new KeyTest(columns.iterator().next(), Set.copyOf(keys)))
        : Optional.empty();
  }

  private static Optional<KeyTest> equality(List<Field> inputs, RexNode tested, RexNode constant) {
    if (!(plain(tested) instanceof RexInputRef column)
        || !(plain(constant) instanceof RexLiteral literal)
        || literal.isNull()) {
      return Optional.empty();
    }
    RexLiteral key = isAny(literal) ? (RexLiteral) Literals.withOwnType(literal) : literal;
    boolean schemaless = inputs.get(column.getIndex()).type().kind() == TypeKind.ANY;
    boolean comparable = schemaless ? isText(key) || isWhole(key) : areAlike(column, key);
    return comparable
        ? Optional.of(new KeyTest(column.getIndex(), Set.of(requireNonNull(Literals.value(key)))))
        : Optional.empty();
  }

  /** Without the casts that change no value. */
  private static RexNode plain(RexNode expression) {
    if (expression instanceof RexCall cast && cast.isA(SqlKind.CAST)) {
      RexNode operand = cast.getOperands().get(0);
      if (isAny(cast)
          || (isWhole(operand) && cast.getType().getSqlTypeName() == SqlTypeName.BIGINT)) {
        return plain(operand);
      }
    }
    return expression;
  }

  /** Knows only tests for NULL, and comparisons of columns and literals that need no conversion. */
  private static boolean cannotFail(RexNode condition) {
    if (!(condition instanceof RexCall call)) {
      return false;
    }
    List<RexNode> operands = call.getOperands().stream().map(KeyTests::widened).toList();
    if (!operands.stream()
        .allMatch(operand -> operand instanceof RexInputRef || operand instanceof RexLiteral)) {
      return false;
    }
    return switch (call.getKind()) {
      case IS_NULL, IS_NOT_NULL -> true;
      case EQUALS, NOT_EQUALS, LESS_THAN, LESS_THAN_OR_EQUAL, GREATER_THAN, GREATER_THAN_OR_EQUAL ->
          operands.stream().allMatch(KeyTests::isText)
              || operands.stream().allMatch(operand -> SqlTypeUtil.isNumeric(operand.getType()));
      default -> false;
    };
  }

  /** Also without a cast of a number to FLOAT, which may round but never fails. */
  private static RexNode widened(RexNode expression) {
    return expression instanceof RexCall cast
            && cast.isA(SqlKind.CAST)
            && SluiceTypeFactory.toSluice(cast.getType()).kind() == TypeKind.FLOAT
            && SqlTypeUtil.isNumeric(cast.getOperands().get(0).getType())
        ? plain(cast.getOperands().get(0))
        : plain(expression);
  }

  private static boolean areAlike(RexNode left, RexNode right) {
    return isText(left) ? isText(right) : isWhole(left) && isWhole(right);
  }

  private static boolean isText(RexNode value) {
    return SqlTypeUtil.isCharacter(value.getType());
  }

  private static boolean isWhole(RexNode value) {
    return SqlTypeUtil.isIntType(value.getType());
  }

  private static boolean isAny(RexNode value) {
    return SluiceTypeFactory.isAny(value.getType());
  }
}
