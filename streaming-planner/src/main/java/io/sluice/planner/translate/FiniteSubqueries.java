package io.sluice.planner.translate;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import io.sluice.planner.codegen.ExpressionText;
import io.sluice.planner.finite.BoundRows;
import io.sluice.planner.finite.LateralJoin;
import io.sluice.planner.finite.Subquery;
import io.sluice.planner.function.SubqueryOperator;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/** Plans the subqueries of a plain SELECT: those in expressions, and those after LATERAL. */
record FiniteSubqueries(FiniteInputs inputs, Bindings bindings) {

  static boolean isSubquery(RexNode expression) {
    return expression instanceof RexCall call && call.getOperator() instanceof SubqueryOperator;
  }

  static boolean anyIn(List<RexNode> expressions) {
    return !Expressions.find(expressions, FiniteSubqueries::isSubquery).isEmpty();
  }

  /** The relation with further columns, given over its present ones. */
  Relation append(Relation rows, List<? extends RexNode> more) {
    return expand(
        rows.select(
            Expressions.concat(
                rows.columns(), Expressions.resolve(List.copyOf(more), rows.columns()))));
  }

  Relation filter(Relation input, RexNode condition) {
    int width = input.columns().size();
    Relation rows = append(input, List.of(condition));
    return RowTranslator.filter(rows, new RexInputRef(width, condition.getType()))
        .select(rows.columns().subList(0, width));
  }

  /** The relation with no argument, subquery or OVER left in its columns. Innermost come first. */
  Relation expand(Relation input) {
    Relation rows = bindings.join(input, List.of());
    while (anyPending(rows.columns())) {
      rows = WindowTranslator.close(rows);
      List<RexCall> ready =
          Expressions.find(
              rows.columns(),
              expression ->
                  isPending(expression) && !anyPending(((RexCall) expression).getOperands()));
      rows =
          isSubquery(ready.get(0))
              ? subquery(rows, ready.get(0))
              : FiniteOver.apply(rows, ready.stream().filter(OverTranslator::isOver).toList());
    }
    return rows;
  }

  /** The left side's columns and then the right side's. */
  Relation lateral(Correlate lateral, Relation leftSide, ImmutableBitSet needed) {
    Optional<UnnestTranslator> unnest =
        UnnestTranslator.of(lateral.getRight(), lateral.getJoinType())
            .filter(
                found -> !anyIn(List.of(found.array())) && !Bindings.anyIn(List.of(found.array())));
    if (unnest.isPresent() && RelOptUtil.getVariablesUsed(lateral.getRight()).size() == 1) {
      return unnest.get().apply(leftSide, needed);
    }
    Relation left = WindowTranslator.close(leftSide);
    OperatorInputs given = new OperatorInputs();
    List<Integer> arguments =
        lateral.getRequiredColumns().asList().stream()
            .map(left.columns()::get)
            .map(given::add)
            .toList();
    List<RexNode> columns = given.addWhole(left.columns(), needed);
    RowSource.Planned rows = left.compute(given.columns());
    int binding = bindings.declare(Keys.fields(rows.fields(), arguments));
    ImmutableBitSet read = Expressions.after(needed, columns.size());
    Relation right =
        WindowTranslator.close(
            bindings.within(lateral, binding, () -> inputs.translate(lateral.getRight(), read)));
    RowSource.Planned answers = right.compute(Expressions.onlyNeeded(right.columns(), read));
    LateralJoin operator =
        new LateralJoin(
            asking(binding, rows, arguments, Subquery.ALWAYS, answers),
            answers.fields(),
            lateral.getJoinType() == JoinRelType.LEFT
                ? LateralJoin.Kind.OUTER
                : LateralJoin.Kind.INNER);
    Relation joined =
        Relation.of(FiniteNodes.extend(rows, operator, operator.outputFields(), answers.node()));
    return joined.select(
        Expressions.concat(columns, Util.skip(joined.columns(), rows.fields().size())));
  }

  private Relation subquery(Relation input, RexCall call) {
    SubqueryOperator.Definition definition = ((SubqueryOperator) call.getOperator()).definition();
    List<RexNode> tested = call.getOperands().subList(0, definition.testedCount());
    List<RexNode> read = Util.skip(call.getOperands(), tested.size());
    ExpressionText text = new ExpressionText(input.source().fields());
    bindings.define(
        definition.binding(),
        read.stream()
            .map(value -> new Field(text.of(value), SluiceTypeFactory.toSluice(value.getType())))
            .toList());
    Relation inner =
        WindowTranslator.close(
            inputs.translate(
                definition.query(),
                definition.use() == SubqueryOperator.Use.EXISTS
                    ? ImmutableBitSet.of()
                    : Translator.all(definition.query())));
    SubqueryAnswers answers = SubqueryAnswers.of(definition, tested, inner);

    RexNode guard = guard(input.columns(), call);
    boolean guarded = !guard.isAlwaysTrue() && !anyPending(List.of(guard));
    OperatorInputs given = new OperatorInputs();
    int guardColumn = guarded ? given.add(guard) : Subquery.ALWAYS;
    Function<RexNode, Integer> columnOf =
        value -> given.add(guarded ? Expressions.onlyIf(guard, value) : value);
    List<Integer> arguments = read.stream().map(columnOf).toList();
    List<Integer> keys = answers.tested().stream().map(columnOf).toList();
    List<RexNode> columns = given.carry(input.columns(), call::equals);
    RowSource.Planned rows = input.compute(given.columns());
    RowSource.Planned answered =
        answers.joinTo(
            rows, asking(definition.binding(), rows, arguments, guardColumn, answers.rows()), keys);
    List<RexNode> all = Expressions.inputs(answered.fields());
    RexNode result =
        answers.result(keys.stream().map(all::get).toList(), Util.skip(all, rows.fields().size()));
    return Relation.of(
        answered,
        Expressions.replace(columns, expression -> expression.equals(call) ? result : null));
  }

  private static Subquery asking(
      int binding,
      RowSource.Planned rows,
      List<Integer> arguments,
      int guard,
      RowSource.Planned answers) {
    boolean repeatable = Set.of(binding).containsAll(BoundRows.readBy(answers.node()));
    return new Subquery(binding, rows.fields(), arguments, guard, repeatable);
  }

  /** Where the expressions use the call, as far as CASE tells; elsewhere it must not fail. */
  static RexNode guard(List<RexNode> expressions, RexCall call) {
    List<RexNode> uses = new ArrayList<>();
    for (RexNode expression : expressions) {
      if (expression.equals(call)) {
        return Expressions.REX.makeLiteral(true);
      }
      if (expression instanceof RexCall around
          && !Expressions.find(List.of(around), call::equals).isEmpty()) {
        uses.add(
            around.isA(SqlKind.CASE) ? reaching(around, call) : guard(around.getOperands(), call));
      }
    }
    return RexUtil.composeDisjunction(Expressions.REX, uses);
  }

  /** A CASE with the same tests, that says whether its branch uses the call. */
  private static RexNode reaching(RexCall choice, RexCall call) {
    List<RexNode> operands = new ArrayList<>();
    for (RexNode operand : choice.getOperands()) {
      boolean isTest =
          operands.size() % 2 == 0 && operands.size() < choice.getOperands().size() - 1;
      operands.add(isTest ? operand : guard(List.of(operand), call));
    }
    return Expressions.REX.makeCall(
        SluiceTypeFactory.INSTANCE.toCalcite(DataType.BOOLEAN), SqlStdOperatorTable.CASE, operands);
  }

  private static boolean isPending(RexNode expression) {
    return isSubquery(expression) || OverTranslator.isOver(expression);
  }

  private static boolean anyPending(List<RexNode> expressions) {
    return !Expressions.find(expressions, FiniteSubqueries::isPending).isEmpty();
  }
}
