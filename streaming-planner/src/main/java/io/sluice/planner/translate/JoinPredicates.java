package io.sluice.planner.translate;

import io.sluice.core.join.Join;
import io.sluice.planner.codegen.ConstantEvaluator;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * The conditions of a join, sorted by what they can be used for. They number the columns of both
 * sides.
 */
final class JoinPredicates {
  /** {@code left = right}, each over the columns of its own side. */
  record Equality(RexNode left, RexNode right, RexNode whole) {}

  private final int leftWidth;
  private final List<RexNode> onLeft = new ArrayList<>();
  private final List<RexNode> onRight = new ArrayList<>();
  private final List<RexNode> onPairs = new ArrayList<>();

  JoinPredicates(List<RexNode> conditions, int leftWidth, Join.Type type) {
    this(conditions, leftWidth, type, condition -> false);
  }

  /** A condition that is {@code forEachPair} goes to neither side. */
  JoinPredicates(
      List<RexNode> conditions, int leftWidth, Join.Type type, Predicate<RexNode> forEachPair) {
    this.leftWidth = leftWidth;
    for (RexNode condition : conditions) {
      if (forEachPair.test(condition)) {
        onPairs.add(condition);
        continue;
      }
      // A row that is kept when it has no partner must not be filtered away beforehand.
      if (readsOnlyLeft(condition) && !type.padsLeftRows()) {
        onLeft.add(condition);
      } else if (readsOnlyRight(condition) && !type.padsRightRows()) {
        onRight.add(inRight(condition));
      } else {
        onPairs.add(condition);
      }
    }
  }

  /** Filters that the left side can apply by itself. */
  List<RexNode> onLeft() {
    return onLeft;
  }

  /** Likewise for the right side, over its own columns. */
  List<RexNode> onRight() {
    return onRight;
  }

  List<RexNode> onPairs() {
    return onPairs;
  }

  /**
   * The condition as a comparison of something on the left with something on the right, if it is
   * one.
   */
  Optional<RexCall> across(RexNode condition) {
    if (!(condition instanceof RexCall call)
        || !call.isA(SqlKind.BINARY_COMPARISON)
        || !RexUtil.isDeterministic(call)) {
      return Optional.empty();
    }
    RexNode first = call.getOperands().get(0);
    RexNode second = call.getOperands().get(1);
    if (first instanceof RexCall difference
        && difference.isA(SqlKind.MINUS)
        && SqlTypeUtil.isIntType(difference.getType())
        && !call.isA(SqlKind.EQUALS)
        && ConstantEvaluator.isConstant(second)) {
      // A bound on the difference of two times.
      first = difference.getOperands().get(0);
      second =
          Expressions.REX.makeCall(
              SqlStdOperatorTable.PLUS, difference.getOperands().get(1), second);
    }
    if (readsOnlyLeft(first) && readsOnlyRight(second)) {
      return Optional.of(call.clone(call.getType(), List.of(first, inRight(second))));
    }
    SqlOperator reversed = call.getOperator().reverse();
    return readsOnlyRight(first) && readsOnlyLeft(second) && reversed != null
        ? Optional.of(
            (RexCall)
                Expressions.REX.makeCall(call.getType(), reversed, List.of(second, inRight(first))))
        : Optional.empty();
  }

  List<Equality> equalities() {
    List<Equality> equalities = new ArrayList<>();
    for (RexNode condition : onPairs) {
      across(condition)
          .filter(call -> call.isA(SqlKind.EQUALS))
          .ifPresent(
              call ->
                  equalities.add(
                      new Equality(
                          call.getOperands().get(0), call.getOperands().get(1), condition)));
    }
    return equalities;
  }

  private boolean readsOnlyLeft(RexNode expression) {
    ImmutableBitSet read = Expressions.inputsOf(List.of(expression));
    return !read.isEmpty() && read.length() <= leftWidth;
  }

  private boolean readsOnlyRight(RexNode expression) {
    return Expressions.inputsOf(List.of(expression)).nextSetBit(0) >= leftWidth;
  }

  private RexNode inRight(RexNode expression) {
    return RexUtil.shift(expression, -leftWidth);
  }
}
