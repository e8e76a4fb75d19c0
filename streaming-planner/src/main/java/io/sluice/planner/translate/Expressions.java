package io.sluice.planner.translate;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.planner.function.RowtimeOperator;
import io.sluice.planner.function.WindowBound;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;

/** Small operations on row expressions. */
final class Expressions {
  static final RexBuilder REX = new RexBuilder(SluiceTypeFactory.INSTANCE);
  static final RexNode ROWTIME = REX.makeCall(RowtimeOperator.INSTANCE);

  private Expressions() {}

  static RexNode input(int index, DataType type) {
    return new RexInputRef(index, SluiceTypeFactory.INSTANCE.toCalcite(type));
  }

  static List<RexNode> inputs(List<Field> fields) {
    return IntStream.range(0, fields.size())
        .mapToObj(index -> input(index, fields.get(index).type()))
        .toList();
  }

  static RexNode replaceInputs(RexNode expression, IntFunction<RexNode> replacement) {
    return expression.accept(
        new RexShuttle() {
          @Override
          public RexNode visitInputRef(RexInputRef input) {
            return replacement.apply(input.getIndex());
          }
        });
  }

  static ImmutableBitSet inputsOf(List<RexNode> expressions) {
    return RelOptUtil.InputFinder.bits(expressions, null);
  }

  /** The value where the condition is true, and otherwise NULL without computing it. */
  static RexNode onlyIf(RexNode condition, RexNode value) {
    RexNode absent = REX.makeNullLiteral(value.getType());
    return REX.makeCall(
        absent.getType(), SqlStdOperatorTable.CASE, List.of(condition, value, absent));
  }

  static boolean isBound(RexNode expression) {
    return expression instanceof RexCall call && call.getOperator() instanceof WindowBound;
  }

  /** A window's bound that is somewhere in the expressions. */
  static Optional<RexCall> findBound(List<RexNode> expressions) {
    for (RexNode expression : expressions) {
      if (expression instanceof RexCall call) {
        Optional<RexCall> bound = isBound(call) ? Optional.of(call) : findBound(call.getOperands());
        if (bound.isPresent()) {
          return bound;
        }
      }
    }
    return Optional.empty();
  }

  /** The position of an expression in a list, to which it is added if it is not there. */
  static int register(List<RexNode> list, RexNode expression) {
    if (!list.contains(expression)) {
      list.add(expression);
    }
    return list.indexOf(expression);
  }

  static List<RexNode> concat(List<RexNode> first, List<RexNode> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
