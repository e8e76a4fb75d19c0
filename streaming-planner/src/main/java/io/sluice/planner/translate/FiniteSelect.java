package io.sluice.planner.translate;

import com.google.common.collect.Lists;
import io.sluice.core.keyed.StateTtl;
import io.sluice.planner.codegen.ConstantEvaluator;
import io.sluice.planner.finite.NetRows;
import io.sluice.planner.function.MatchDefinition;
import io.sluice.planner.function.Placeholders;
import io.sluice.planner.function.WindowDefinition;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableBitSet;

/** Plans the FROM, the WHERE and the select list of a plain SELECT. */
final class FiniteSelect {
  private final FiniteInputs inputs;
  private final Bindings bindings;
  private final RowEstimates estimates;
  private final FiniteSubqueries subqueries;
  private final FiniteJoins joins;

  FiniteSelect(FiniteInputs inputs, Bindings bindings, RowEstimates estimates) {
    this.estimates = estimates;
    this.inputs = inputs;
    this.bindings = bindings;
    subqueries = new FiniteSubqueries(inputs, bindings);
    joins = new FiniteJoins(inputs, bindings, subqueries, estimates);
  }

  /** A projection, together with the filter below it if there is one. */
  Relation select(
      RelNode below, List<? extends RexNode> projects, ImmutableBitSet needed, Pushdown pushed) {
    List<RexNode> outputs = bindings.prepare(Expressions.onlyNeeded(projects, needed));
    List<RexNode> conditions =
        below instanceof Filter filter
            ? bindings.prepare(RowTranslator.conjuncts(filter.getCondition()))
            : List.of();
    RelNode from = below instanceof Filter filter ? filter.getInput() : below;
    if (conditions.stream().anyMatch(FiniteSelect::isNeverTrue)) {
      return Translator.values(
          RexUtil.createStructType(SluiceTypeFactory.INSTANCE, outputs), List.of());
    }
    if (MatchTranslator.isMatch(conditions)) {
      // A pattern's programs are given no run values.
      return estimates.ignoredIf(
          true,
          () ->
              match(
                  from,
                  (RexCall) Placeholders.pin(conditions.get(0)),
                  outputs.stream().map(Placeholders::pin).toList()));
    }
    RowTranslator.refuseOverIn(conditions);
    List<RexCall> analytic = RowTranslator.analyticCalls(Expressions.concat(conditions, outputs));
    // eKuiper's analytic functions see the rows before any condition does.
    List<RexNode> early =
        conditions.stream()
            .takeWhile(condition -> analytic.isEmpty() && FromTranslator.isPlain(condition))
            .filter(condition -> !FiniteSubqueries.anyIn(List.of(condition)))
            .toList();
    List<RexNode> rest = new ArrayList<>(conditions);
    rest.removeAll(new HashSet<>(early));
    int lateCount = rest.size();
    Pushdown beforeRest =
        analytic.isEmpty()
            ? beforeConditions(
                rest, beforeOver(outputs, pushed.through(bindings.prepare(List.copyOf(projects)))))
            : Pushdown.NONE;
    rest.addAll(outputs);
    Supplier<Relation> joining =
        () ->
            joins.translate(
                from,
                early,
                Expressions.inputsOf(rest),
                beforeRest,
                FromTranslator.cutting(conditions));
    Relation rows =
        estimates.ignoredIf(
            conditions.stream().anyMatch(WindowTranslator::isOpening)
                || FiniteOver.dependOnOrder(rest),
            joining);
    return apply(rows, rest, lateCount, analytic);
  }

  /** Applies conditions that have no subquery and no OVER. */
  static Relation filter(Relation input, List<RexNode> conditions) {
    Relation rows = input;
    for (RexNode condition : conditions) {
      rows = RowTranslator.filter(rows, condition);
    }
    return rows;
  }

  /** An OVER must see all rows of a partition, or none. */
  private static Pushdown beforeOver(List<RexNode> expressions, Pushdown after) {
    Pushdown pushed = after;
    for (RexCall call : Expressions.find(expressions, OverTranslator::isOver)) {
      pushed =
          beforeOver(
              call.getOperands(),
              pushed.onKeys(OverTranslator.operator(call).partition(call.getOperands())));
    }
    return pushed;
  }

  private static Pushdown beforeConditions(List<RexNode> conditions, Pushdown after) {
    Pushdown pushed = after;
    for (RexNode condition : Lists.reverse(conditions)) {
      if (WindowTranslator.isOpening(condition)) {
        pushed = pushed.beforeWindow((RexCall) condition);
      } else {
        pushed = FromTranslator.isPlain(condition) ? pushed.and(List.of(condition)) : Pushdown.NONE;
      }
    }
    return pushed;
  }

  /** The expressions are some conditions and then the outputs. */
  private Relation apply(
      Relation input, List<RexNode> expressions, int conditionCount, List<RexCall> analytic) {
    int width = input.columns().size();
    Relation rows =
        subqueries.append(
            input.select(
                Expressions.onlyNeeded(input.columns(), Expressions.inputsOf(expressions))),
            analytic);
    List<RexNode> all = Expressions.readAppended(expressions, analytic, width);
    List<ImmutableBitSet> used = Expressions.inputsFromEach(all);
    for (int index = 0; index < conditionCount; index++) {
      ImmutableBitSet stillUsed = used.get(index);
      rows = test(rows.select(Expressions.onlyNeeded(rows.columns(), stillUsed)), all.get(index));
    }
    return RowTranslator.settled(
        subqueries.expand(
            rows.select(
                Expressions.resolve(all.subList(conditionCount, all.size()), rows.columns()))));
  }

  private Relation test(Relation rows, RexNode condition) {
    if (condition instanceof RexCall opening
        && opening.getOperator() instanceof WindowDefinition window) {
      return WindowTranslator.open(
          FiniteNodes.timedBy(rows, opening.getOperands().get(0), window.position()), opening);
    }
    if (DataWindowTranslator.isDataWindow(condition)) {
      Relation changes = DataWindowTranslator.apply(rows, (RexCall) condition);
      RowSource.Planned source = (RowSource.Planned) changes.source();
      return Relation.of(
          FiniteNodes.through(source, new NetRows(source.fields())), changes.columns());
    }
    return subqueries.filter(rows, condition);
  }

  private Relation match(RelNode from, RexCall clause, List<RexNode> measures) {
    return MatchTranslator.translate(
        demand ->
            FiniteNodes.timedBy(
                inputs.translate(from, demand.needed()),
                clause.getOperands().get(0),
                ((MatchDefinition) clause.getOperator()).position()),
        clause,
        measures,
        StateTtl.FOREVER);
  }

  private static boolean isNeverTrue(RexNode condition) {
    return FromTranslator.isPlain(condition)
        && ConstantEvaluator.isConstant(condition)
        && !Objects.equals(ConstantEvaluator.evaluate(condition).value(), true);
  }
}
