package io.sluice.planner.translate;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.AggregateKind;
import io.sluice.planner.finite.Grouping;
import io.sluice.planner.finite.LateralJoin;
import io.sluice.planner.finite.LimitRows;
import io.sluice.planner.finite.Membership;
import io.sluice.planner.finite.Subquery;
import io.sluice.planner.function.ArrayOperator;
import io.sluice.planner.function.SubqueryOperator;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/**
 * A subquery's rows, reduced to what its expression needs of them.
 *
 * @param tested the values of the outer row that are compared with them
 */
record SubqueryAnswers(
    SubqueryOperator.Definition definition, RowSource.Planned rows, List<RexNode> tested) {
  /** What {@link #holdsForSome} needs, of the values and of those that are no NaN. */
  static final List<AggregateCall> EXTREMES =
      List.of(
          AggregateCall.of(AggregateKind.COUNT),
          AggregateCall.of(AggregateKind.COUNT, 0),
          AggregateCall.of(AggregateKind.COUNT, 1),
          AggregateCall.of(AggregateKind.MIN, 1),
          AggregateCall.of(AggregateKind.MAX, 1));

  static SubqueryAnswers of(
      SubqueryOperator.Definition definition, List<RexNode> tested, Relation inner) {
    if (isMembership(definition)) {
      List<JoinKeys> keys =
          IntStream.range(0, tested.size())
              .mapToObj(key -> JoinKeys.ofFinite(tested.get(key), inner.columns().get(key)))
              .toList();
      return new SubqueryAnswers(
          definition,
          inner.compute(keys.stream().map(JoinKeys::right).toList()),
          keys.stream().map(JoinKeys::left).toList());
    }
    List<RexNode> value = inner.columns().subList(0, 1);
    RowSource.Planned rows =
        switch (definition.use()) {
          case SCALAR -> inner.compute(value);
          case EXISTS ->
              FiniteNodes.through(inner.compute(List.of(Expressions.ONE)), new LimitRows(0, 1));
          // COLLECT skips a NULL, but not an array that holds one.
          case ARRAY ->
              summary(
                  inner.compute(
                      List.of(
                          Expressions.REX.makeCall(
                              SqlStdOperatorTable.ARRAY_VALUE_CONSTRUCTOR, value))),
                  List.of(AggregateCall.of(AggregateKind.COLLECT, 0)));
          case SOME ->
              summary(
                  inner.compute(List.of(value.get(0), Expressions.withoutNan(value.get(0)))),
                  EXTREMES);
        };
    return new SubqueryAnswers(definition, rows, tested);
  }

  /** Adds the answer's columns to each outer row, whose {@code keys} hold the tested values. */
  RowSource.Planned joinTo(RowSource.Planned outer, Subquery subquery, List<Integer> keys) {
    if (isMembership(definition)) {
      Membership operator = new Membership(subquery, keys);
      return FiniteNodes.extend(outer, operator, operator.outputFields(), rows.node());
    }
    LateralJoin operator = new LateralJoin(subquery, rows.fields(), LateralJoin.Kind.SCALAR);
    return FiniteNodes.extend(outer, operator, operator.outputFields(), rows.node());
  }

  /** The expression's value, from the columns of the tested values and those that were added. */
  RexNode result(List<RexNode> keys, List<RexNode> added) {
    if (definition.use() == SubqueryOperator.Use.EXISTS) {
      return Expressions.REX.makeCall(SqlStdOperatorTable.IS_NOT_NULL, added.get(0));
    }
    if (definition.use() == SubqueryOperator.Use.ARRAY) {
      return Expressions.REX.makeCall(new ArrayOperator.Flatten(), added.get(0));
    }
    return definition.use() == SubqueryOperator.Use.SOME && !isMembership(definition)
        ? holdsForSome(definition, keys.get(0), added)
        : added.get(0);
  }

  /**
   * If it holds for any value, then for the least, the greatest or a NaN. A NULL might be one too.
   */
  static RexNode holdsForSome(
      SubqueryOperator.Definition definition, RexNode value, List<RexNode> summary) {
    RexBuilder rex = Expressions.REX;
    RexNode rowCount = summary.get(0);
    RexNode valueCount = summary.get(1);
    RexNode orderedCount = summary.get(2);
    RexNode anyOrdered =
        rex.makeCall(SqlStdOperatorTable.GREATER_THAN_OR_EQUAL, orderedCount, Expressions.ONE);
    List<RexNode> ways = new ArrayList<>();
    for (RexNode extreme : summary.subList(3, 5)) {
      ways.add(
          rex.makeCall(
              SqlStdOperatorTable.AND,
              anyOrdered,
              rex.makeCall(definition.comparison(), value, extreme)));
    }
    RexNode anyNan = rex.makeCall(SqlStdOperatorTable.GREATER_THAN, valueCount, orderedCount);
    RexNode present = rex.makeCall(SqlStdOperatorTable.IS_NOT_NULL, value);
    ways.add(
        rex.makeCall(
            SqlStdOperatorTable.AND,
            anyNan,
            Expressions.onlyIf(present, rex.makeLiteral(definition.holdsForNan()))));
    if (definition.holdsForNan()) {
      ways.add(
          rex.makeCall(
              SqlStdOperatorTable.AND,
              anyOrdered,
              rex.makeCall(SqlStdOperatorTable.NOT, Expressions.equalsItself(value))));
    }
    ways.add(
        Expressions.onlyIf(
            rex.makeCall(SqlStdOperatorTable.EQUALS, rowCount, valueCount),
            rex.makeLiteral(false)));
    return rex.makeCall(
        SqlStdOperatorTable.AND,
        rex.makeCall(SqlStdOperatorTable.GREATER_THAN_OR_EQUAL, rowCount, Expressions.ONE),
        rex.makeCall(SqlStdOperatorTable.OR, ways));
  }

  private static RowSource.Planned summary(RowSource.Planned rows, List<AggregateCall> calls) {
    Grouping all = new Grouping(rows.fields(), List.of(), List.of(List.of()), calls);
    return FiniteNodes.extend(rows, all, all.outputFields());
  }

  static boolean isMembership(SubqueryOperator.Definition definition) {
    return definition.use() == SubqueryOperator.Use.SOME
        && definition.comparison().getKind() == SqlKind.EQUALS;
  }
}
