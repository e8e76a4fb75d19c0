package io.sluice.planner.translate;

import static java.util.Objects.requireNonNull;

import io.sluice.core.window.Window;
import io.sluice.planner.codegen.ColumnConditions;
import io.sluice.planner.codegen.ConstantEvaluator;
import io.sluice.planner.function.ReadTimeOperator;
import io.sluice.planner.function.UseOperator;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** What a join's conditions say of the right row's time minus the left row's. */
final class TimeBounds {
  /** A time column plus a number of milliseconds. */
  private record Shifted(RexNode column, long millis) {}

  private static final long FARTHEST = 1L << 56;

  private final Set<RexNode> conditions = new HashSet<>();
  private @Nullable RexNode leftTime;
  private @Nullable RexNode rightTime;
  private boolean inNumbers;
  private long lower = Long.MIN_VALUE;
  private long upper = Long.MAX_VALUE;

  TimeBounds(JoinPredicates predicates, Relation left, Relation right) {
    for (RexNode condition : predicates.onPairs()) {
      predicates.across(condition).ifPresent(comparison -> add(condition, comparison, left, right));
      TimeDistance.in(condition).ifPresent(distance -> add(distance, predicates, left, right));
    }
  }

  boolean isBounded() {
    return lower != Long.MIN_VALUE && upper != Long.MAX_VALUE;
  }

  long lower() {
    return lower;
  }

  long upper() {
    return upper;
  }

  /** The conditions that the bounds stand for. */
  Set<RexNode> conditions() {
    return conditions;
  }

  /** One side as points at the time that is compared. */
  Relation timed(Relation side, boolean onLeft) {
    return WindowTranslator.timedBy(
        inNumbers ? WindowTranslator.inMillis(side, time(onLeft)) : side, time(onLeft));
  }

  /** The column that is compared, over its side's source. */
  RexNode time(boolean onLeft) {
    return requireNonNull(onLeft ? leftTime : rightTime);
  }

  private void add(RexNode condition, RexCall comparison, Relation left, Relation right) {
    Shifted first = shifted(left.resolve(comparison.getOperands().get(0)), left);
    Shifted second = shifted(right.resolve(comparison.getOperands().get(1)), right);
    if (first == null || second == null || !comparesSameTimes(first, second, left, right)) {
      return;
    }
    long distance = first.millis - second.millis;
    switch (comparison.getKind()) {
      case EQUALS -> narrow(distance, distance);
      case LESS_THAN -> narrow(distance + 1, upper);
      case LESS_THAN_OR_EQUAL -> narrow(distance, upper);
      case GREATER_THAN -> narrow(lower, distance - 1);
      case GREATER_THAN_OR_EQUAL -> narrow(lower, distance);
      default -> {
        return;
      }
    }
    leftTime = first.column;
    rightTime = second.column;
    inNumbers |= distance != 0 && isNumber(comparison.getOperands().get(0));
    // An earlier time may be NULL, and then the condition itself must keep the row from joining.
    if (left.role(first.column) == ColumnRole.TIME
        && right.role(second.column) == ColumnRole.TIME) {
      conditions.add(condition);
    }
  }

  private void add(
      TimeDistance distance, JoinPredicates predicates, Relation left, Relation right) {
    // Comparing the two sorts them by side, and its kind then tells whether they were swapped.
    Optional<RexCall> sides =
        predicates.across(
            Expressions.REX.makeCall(
                SqlStdOperatorTable.LESS_THAN, distance.subtrahend(), distance.minuend()));
    if (sides.isEmpty()) {
      return;
    }
    Shifted first = shifted(left.resolve(sides.get().getOperands().get(0)), left);
    Shifted second = shifted(right.resolve(sides.get().getOperands().get(1)), right);
    if (first == null || second == null || !comparesSameTimes(first, second, left, right)) {
      return;
    }
    TimeDistance.Range range =
        sides.get().isA(SqlKind.LESS_THAN) ? distance.range() : distance.range().negated();
    long shift = first.millis - second.millis;
    narrow(
        range.lower() == -TimeDistance.Range.OPEN ? lower : range.lower() + shift,
        range.upper() == TimeDistance.Range.OPEN ? upper : range.upper() + shift);
    leftTime = first.column;
    rightTime = second.column;
    inNumbers |= isNumber(distance.minuend());
  }

  private static boolean isNumber(RexNode time) {
    return !SqlTypeUtil.isTimestamp(ColumnConditions.typed(time).getType());
  }

  private boolean comparesSameTimes(Shifted first, Shifted second, Relation left, Relation right) {
    return isSameTime(leftTime, first.column, left) && isSameTime(rightTime, second.column, right);
  }

  private void narrow(long from, long to) {
    lower = Math.max(lower, from);
    upper = Math.min(upper, to);
  }

  private static boolean isSameTime(@Nullable RexNode chosen, RexNode column, Relation side) {
    return chosen == null
        || chosen.equals(column)
        || (side.role(chosen) == ColumnRole.TIME && side.role(column) == ColumnRole.TIME);
  }

  private static @Nullable Shifted shifted(RexNode expression, Relation side) {
    if (expression instanceof RexCall use
        && (use.getOperator() instanceof UseOperator
            || use.getOperator() instanceof ReadTimeOperator
            || (use.isA(SqlKind.CAST) && SqlTypeUtil.isTimestamp(use.getType())))) {
      return shifted(use.getOperands().get(0), side);
    }
    ColumnRole role = side.role(expression);
    if (role == ColumnRole.TIME || role == ColumnRole.EARLIER_TIME) {
      boolean isInstant = SqlTypeUtil.isTimestamp(expression.getType());
      return isInstant || side.source().traits().time().inMillis()
          ? new Shifted(expression, 0)
          : null;
    }
    if (role == ColumnRole.WINDOW_START || role == ColumnRole.WINDOW_END) {
      return bound(role, side.source().traits().closedBy());
    }
    if (!(expression instanceof RexCall call)
        || !call.isA(EnumSet.of(SqlKind.PLUS, SqlKind.MINUS))
        || call.getOperands().size() != 2) {
      return null;
    }
    Shifted base = shifted(call.getOperands().get(0), side);
    RexNode amount = call.getOperands().get(1);
    boolean inMillis =
        SqlTypeUtil.isIntType(amount.getType())
            || SqlTypeName.DAY_INTERVAL_TYPES.contains(amount.getType().getSqlTypeName());
    if (base == null || !inMillis || !ConstantEvaluator.isConstant(amount)) {
      return null;
    }
    return ConstantEvaluator.evaluate(amount).value() instanceof Long millis
            && millis > -FARTHEST
            && millis < FARTHEST
        ? new Shifted(base.column, base.millis + (call.isA(SqlKind.PLUS) ? millis : -millis))
        : null;
  }

  /** A window's results have the time of its last millisecond. */
  private static @Nullable Shifted bound(ColumnRole role, @Nullable Window window) {
    if (window == null || window instanceof Window.Sliding) {
      return null;
    }
    if (role == ColumnRole.WINDOW_END) {
      return new Shifted(Expressions.ROWTIME, 1);
    }
    return Traits.hasOneLength(window)
            && window instanceof Window.Fixed fixed
            && !fixed.isLocal()
            && !fixed.inMonths()
        ? new Shifted(Expressions.ROWTIME, 1 - fixed.size())
        : null;
  }
}
