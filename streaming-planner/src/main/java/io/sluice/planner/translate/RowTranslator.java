package io.sluice.planner.translate;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.codegen.ConstantEvaluator;
import io.sluice.planner.function.ClockOperator;
import io.sluice.planner.function.WrittenOrder;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.statement.SqlText;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/** Applies filters and projections to a relation's recipe. */
final class RowTranslator {
  /** How much an expression may grow by taking in the expressions below it. */
  private static final int MOST_NODES_INLINED = 1000;

  private RowTranslator() {}

  /** The operands of AND in written order, which is what lets one guard the next. */
  static List<RexNode> conjuncts(RexNode condition) {
    return condition instanceof RexCall call
            && (call.isA(SqlKind.AND) || call.getOperator() instanceof WrittenOrder)
        ? call.getOperands().stream().flatMap(operand -> conjuncts(operand).stream()).toList()
        : List.of(condition);
  }

  /**
   * The conditions and then the projects, both over the input's columns, as one SELECT has them.
   */
  static Relation select(
      Relation input,
      List<RexNode> written,
      List<RexNode> projects,
      Demand demand,
      long stateTtl,
      SubqueryTranslator subqueries) {
    refuseOverIn(written);
    List<RexNode> conditions = ClockTranslator.gathered(input, written);
    List<RexNode> all = Expressions.concat(conditions, projects);
    List<RexCall> early = analyticCalls(all);
    Relation rows =
        input.select(Expressions.onlyNeeded(input.columns(), Expressions.inputsOf(all)));
    if (!early.isEmpty()) {
      SubqueryTranslator.refuseIn(
          List.copyOf(early),
          "a function that sees the rows before WHERE",
          SubqueryTranslator.SELECT_IT);
      int width = input.columns().size();
      rows =
          OverTranslator.apply(
              rows.select(
                  Expressions.concat(rows.columns(), early.stream().map(input::resolve).toList())),
              Map.of(),
              stateTtl);
      all = Expressions.readAppended(all, early, width);
    }
    List<RexCall> onTables = SubqueryTranslator.readOnArrival(all);
    if (!onTables.isEmpty()) {
      all = Expressions.readAppended(all, onTables, rows.columns().size());
      rows =
          subqueries.expand(
              rows.select(
                  Expressions.concat(
                      rows.columns(), onTables.stream().map(rows::resolve).toList())));
    }
    List<ImmutableBitSet> used = Expressions.inputsFromEach(all);
    for (int index = 0; index < conditions.size(); index++) {
      // A window would otherwise carry, and so read, columns that nothing after it uses.
      ImmutableBitSet stillUsed = used.get(index);
      rows =
          subqueries.filter(
              rows.select(Expressions.onlyNeeded(rows.columns(), stillUsed)), all.get(index));
      if (WindowTranslator.isOpening(conditions.get(index))) {
        // A condition on the wall clock may close the window, and only columns are then resolved.
        List<RexCall> bounds = Expressions.find(all, Expressions::isBound);
        all = Expressions.readAppended(all, bounds, rows.columns().size());
        used = Expressions.inputsFromEach(all);
        rows = rows.select(Expressions.concat(rows.columns(), List.copyOf(bounds)));
      }
    }
    ClockTranslator.refuseRandomAbove(rows.source(), Util.skip(all, conditions.size()));
    if (rows.source().traits().changing() && demand.place() == Demand.Place.INSIDE) {
      refuseUnrepeatable(all);
    }
    return project(
        subqueries.expand(
            rows.select(Util.skip(all, conditions.size()).stream().map(rows::resolve).toList())),
        demand,
        stateTtl);
  }

  static void refuseOverIn(List<RexNode> conditions) {
    for (RexCall call : Expressions.find(conditions, OverTranslator::isOver)) {
      if (!OverTranslator.operator(call).isBeforeWhere()) {
        throw SqlText.unsupported(
            OverTranslator.operator(call).position(),
            "OVER cannot stand in a condition; select it in a subquery and filter that");
      }
    }
  }

  /** A row is computed again when it leaves, and must then be known by its values. */
  private static void refuseUnrepeatable(List<RexNode> expressions) {
    List<RexCall> calls = Expressions.find(expressions, RowTranslator::isUnrepeatable);
    if (!calls.isEmpty()) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          calls.get(0).getOperator().getName()
              + " would give another value when a row leaves than when it entered; compute it"
              + " before the window, in a derived stream, or in the outermost SELECT");
    }
  }

  /** Whether it is a call that may give another value for the same row. */
  static boolean isUnrepeatable(RexNode expression) {
    return expression instanceof RexCall call
        && (!call.getOperator().isDeterministic() || ClockOperator.isCurrentTime(call));
  }

  /** The calls that see rows before WHERE does. */
  static List<RexCall> analyticCalls(List<RexNode> expressions) {
    return Expressions.find(
        expressions,
        expression ->
            OverTranslator.isOver(expression)
                && OverTranslator.operator((RexCall) expression).isBeforeWhere());
  }

  /** The relation with no rows, so that its query ends at once and opens no source. */
  static Relation emptied(Relation input) {
    RowSource source = input.source();
    Map<Integer, ColumnRole> roles =
        IntStream.range(0, source.fields().size())
            .boxed()
            .collect(Collectors.toMap(column -> column, source::role));
    return new Relation(
        new RowSource.Planned(
            new PlanNode.Values(source.fields(), List.of()),
            source.fields(),
            roles,
            source.traits()),
        input.conditions(),
        input.columns(),
        input.window());
  }

  static Relation filter(Relation input, RexNode condition) {
    if (WindowTranslator.isOpening(condition)) {
      return WindowTranslator.open(input, (RexCall) condition);
    }
    if (DataWindowTranslator.isDataWindow(condition)) {
      return DataWindowTranslator.apply(input, (RexCall) condition);
    }
    RexNode resolved = input.resolve(condition);
    if (ClockOperator.isIn(resolved)) {
      return ClockTranslator.filter(input, conjuncts(resolved));
    }
    if (!ConstantEvaluator.isConstant(resolved)) {
      return input.where(List.of(resolved));
    }
    return Objects.equals(ConstantEvaluator.evaluate(resolved).value(), true)
        ? input
        : emptied(input);
  }

  private static Relation project(Relation projected, Demand demand, long stateTtl) {
    return settled(
        OverTranslator.apply(ClockTranslator.flagged(projected), demand.limits(), stateTtl));
  }

  /** A random value must be drawn once, and nested subqueries must not multiply an expression. */
  static Relation settled(Relation result) {
    boolean inlinable =
        result.columns().stream()
            .allMatch(
                column ->
                    column.nodeCount() <= MOST_NODES_INLINED && RexUtil.isDeterministic(column));
    if (inlinable) {
      return result;
    }
    Relation rows = WindowTranslator.close(result);
    return Relation.of(rows.compute(rows.columns()));
  }
}
