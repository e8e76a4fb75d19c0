package io.sluice.planner.translate;

import io.sluice.core.window.Window;
import io.sluice.planner.codegen.ConstantEvaluator;
import io.sluice.planner.function.EventTimeOperator;
import io.sluice.planner.function.RowtimeOperator;
import io.sluice.planner.function.WindowBound;
import io.sluice.planner.function.WindowDefinition;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.plan.Strong;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Conditions on a relation's columns that follow from filters further up: a row for which one is
 * not true may be left out, or not. They are copies, and the filters stay where they were written.
 * A scan skips by them, and computes only those that cannot fail, so they never get ahead of a
 * guard.
 */
record Pushdown(List<RexNode> conditions) {
  static final Pushdown NONE = new Pushdown(List.of());

  /** Nested subqueries must not multiply a condition. */
  private static final int MOST_NODES = 20_000;

  /** With those parts of the conditions that depend on nothing but the row. */
  Pushdown and(List<RexNode> more) {
    return new Pushdown(Expressions.concat(conditions, more)).keep(Pushdown::readsOnlyRow);
  }

  /** As conditions over what the columns are computed from. */
  Pushdown through(List<RexNode> columns) {
    return NONE.and(Expressions.resolve(conditions, columns));
  }

  /** Those that read only these columns. */
  Pushdown on(ImmutableBitSet columns) {
    return keep(part -> isWithin(part, columns));
  }

  /** For the columns of one input of a join, numbered from 0. */
  Pushdown of(ImmutableBitSet columns) {
    List<RexNode> own = on(columns).conditions;
    return new Pushdown(RexUtil.shift(own, -Math.max(0, columns.nextSetBit(0))));
  }

  /** Those that take or leave a whole group of rows with equal keys. */
  Pushdown onKeys(List<RexNode> keys) {
    return keep(part -> isComputedFrom(part, keys));
  }

  /** For the input of an operator whose rows may have other times than those that it takes. */
  Pushdown withoutTimes() {
    return keep(part -> !anyIn(part, Pushdown::isTime));
  }

  /** Those that a row fails if it is padded with NULL in these columns. */
  Pushdown rejectingNulls(ImmutableBitSet columns) {
    return keep(part -> isWithin(part, columns) && Strong.isNotTrue(part, columns));
  }

  /** With what is asked of a column also asked of the columns that the equalities tie to it. */
  Pushdown acrossEqualities(List<RexNode> equalities) {
    List<RexNode> all = new ArrayList<>(conditions);
    for (Set<RexInputRef> equal : EqualColumns.in(equalities)) {
      for (RexInputRef from : equal) {
        List<RexNode> asked = on(ImmutableBitSet.of(from.getIndex())).conditions;
        for (RexInputRef to : equal) {
          all.addAll(
              Expressions.replace(
                  asked,
                  part ->
                      part instanceof RexInputRef ? Expressions.cast(to, part.getType()) : null));
        }
      }
    }
    return NONE.and(all);
  }

  /** For the rows that go into a window. Only in a fixed one is a row's fate its own. */
  Pushdown beforeWindow(RexCall opening) {
    WindowDefinition definition = (WindowDefinition) opening.getOperator();
    if (!(definition.shape().in(ZoneOffset.UTC, List.of()) instanceof Window.Fixed window)) {
      return NONE;
    }
    RexNode time =
        Expressions.REX.makeCall(EventTimeOperator.INSTANCE, opening.getOperands().get(0));
    Pushdown untimed = withoutTimes();
    return untimed
        .keep(part -> !anyIn(part, Expressions::isBound))
        .and(
            untimed.conditions.stream()
                .flatMap(one -> onTime(one, time, window).stream())
                .toList());
  }

  /** The conditions for a scan, over its own columns and ROWTIME. */
  List<RexNode> at(RowSource.Unread scan) {
    if (scan.traits().lifetimes()) {
      return List.of();
    }
    Relation rows = Relation.of(scan);
    return Expressions.replace(
        keep(part -> !anyIn(part, Expressions::isBound)).conditions,
        part -> {
          if (!(part instanceof RexCall call && call.getOperator() instanceof EventTimeOperator)) {
            return null;
          }
          RexNode column = call.getOperands().get(0);
          return scan.stream().time() != null && rows.role(column) == ColumnRole.TIME
              ? Expressions.ROWTIME
              : Expressions.cast(column, call.getType());
        });
  }

  /** What a comparison of a window's start or end says about the times of the window's events. */
  private static List<RexNode> onTime(RexNode condition, RexNode time, Window.Fixed window) {
    if (!(condition instanceof RexCall written) || !written.isA(SqlKind.BINARY_COMPARISON)) {
      return List.of();
    }
    boolean turned = Expressions.isBound(written.getOperands().get(1));
    SqlKind kind = turned ? written.getKind().reverse() : written.getKind();
    RexNode limit = written.getOperands().get(turned ? 0 : 1);
    if (!(written.getOperands().get(turned ? 1 : 0) instanceof RexCall call
            && call.getOperator() instanceof WindowBound bound)
        || !ConstantEvaluator.isConstant(limit)
        || !SqlTypeUtil.isTimestamp(limit.getType())) {
      return List.of();
    }
    // Where clocks change, a window of days is longer than its size.
    long day = Duration.ofDays(1).toMillis();
    long longest = window.longest() + (window.longest() % day == 0 ? day : 0);
    List<RexNode> found = new ArrayList<>();
    if (kind == SqlKind.EQUALS
        || kind == SqlKind.GREATER_THAN
        || kind == SqlKind.GREATER_THAN_OR_EQUAL) {
      found.add(
          Expressions.REX.makeCall(
              kind == SqlKind.GREATER_THAN
                  ? SqlStdOperatorTable.GREATER_THAN
                  : SqlStdOperatorTable.GREATER_THAN_OR_EQUAL,
              time,
              bound.isEnd() ? shifted(limit, -longest) : limit));
    }
    if (kind == SqlKind.EQUALS || kind == SqlKind.LESS_THAN || kind == SqlKind.LESS_THAN_OR_EQUAL) {
      found.add(
          Expressions.REX.makeCall(
              SqlStdOperatorTable.LESS_THAN,
              time,
              bound.isEnd() ? limit : shifted(limit, longest)));
    }
    return found;
  }

  private static RexNode shifted(RexNode instant, long millis) {
    return Expressions.REX.makeCall(
        instant.getType(),
        SqlStdOperatorTable.DATETIME_PLUS,
        List.of(
            instant,
            Expressions.REX.makeIntervalLiteral(
                BigDecimal.valueOf(millis),
                new SqlIntervalQualifier(TimeUnit.SECOND, null, SqlParserPos.ZERO))));
  }

  /** Weakens each condition to the parts of it that pass the test. */
  private Pushdown keep(Predicate<RexNode> test) {
    return new Pushdown(
        conditions.stream().flatMap(one -> weaken(one, test).stream()).distinct().toList());
  }

  private static List<RexNode> weaken(RexNode condition, Predicate<RexNode> test) {
    List<RexNode> parts = new ArrayList<>();
    for (RexNode part : RowTranslator.conjuncts(condition)) {
      if (test.test(part)) {
        parts.add(part);
      } else if (part.isA(SqlKind.OR)) {
        List<List<RexNode>> branches =
            ((RexCall) part).getOperands().stream().map(branch -> weaken(branch, test)).toList();
        if (branches.stream().noneMatch(List::isEmpty)) {
          parts.add(
              RexUtil.composeDisjunction(
                  Expressions.REX,
                  branches.stream()
                      .map(branch -> RexUtil.composeConjunction(Expressions.REX, branch))
                      .toList()));
        }
      }
    }
    return parts;
  }

  private static boolean readsOnlyRow(RexNode part) {
    return part.nodeCount() <= MOST_NODES
        && !ConstantEvaluator.isConstant(part)
        && RexUtil.isDeterministic(part)
        && !anyIn(
            part,
            one ->
                FiniteSubqueries.isSubquery(one)
                    || Bindings.isArgument(one)
                    || OverTranslator.isOver(one));
  }

  private static boolean isWithin(RexNode part, ImmutableBitSet columns) {
    return columns.contains(Expressions.inputsOf(List.of(part)))
        && !anyIn(part, one -> isTime(one) || Expressions.isBound(one));
  }

  private static boolean isComputedFrom(RexNode part, List<RexNode> keys) {
    return keys.contains(part)
        || part instanceof RexLiteral
        || (part instanceof RexCall call
            && !call.getOperator().isDynamicFunction()
            && call.getOperands().stream().allMatch(operand -> isComputedFrom(operand, keys)));
  }

  private static boolean isTime(RexNode part) {
    return part instanceof RexCall call
        && (call.getOperator() instanceof RowtimeOperator
            || call.getOperator() instanceof EventTimeOperator);
  }

  private static boolean anyIn(RexNode expression, Predicate<RexNode> test) {
    return !Expressions.find(List.of(expression), test).isEmpty();
  }
}
