package io.sluice.planner.translate;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.grouping.GroupAggregateSpec;
import io.sluice.core.grouping.SlidingAggregateSpec;
import io.sluice.core.lookup.PartnerSummary;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.codegen.Fallibility;
import io.sluice.planner.function.SubqueryOperator;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.runtime.CalcSpec;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.Util;

/**
 * Plans the subqueries in the expressions of a continuous query. Each becomes a join that adds some
 * aggregates of the subquery's rows to each outer row, and an expression of those.
 */
record SubqueryTranslator(BiFunction<RelNode, Demand, Relation> inputs) {
  static final String SELECT_IT = "give its value a column in a SELECT in FROM";

  private static final RexBuilder REX = Expressions.REX;
  private static final RexNode ONE_ROW = REX.makeBigintLiteral(BigDecimal.ONE);
  private static final AggregateCall COUNT = AggregateCall.of(AggregateKind.COUNT);

  static void refuseIn(List<RexNode> expressions, String place, String advice) {
    if (FiniteSubqueries.anyIn(expressions)) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "On a stream, a subquery cannot stand in " + place + "; " + advice);
    }
  }

  /**
   * The conditions that can be tested before any subquery is read, though one may guard the next.
   */
  static List<RexNode> testedBefore(List<RexNode> conditions) {
    List<RexNode> early = new ArrayList<>();
    boolean skipped = false;
    for (RexNode condition : conditions) {
      if (FiniteSubqueries.anyIn(List.of(condition))
          || (skipped && !Fallibility.cannotFail(condition))) {
        skipped = true;
      } else {
        early.add(condition);
      }
    }
    return early;
  }

  /**
   * The subqueries on tables that must be read ahead of their turn, since an event may have to wait
   * for one on a stream, and the table could change meanwhile.
   */
  static List<RexCall> readOnArrival(List<RexNode> expressions) {
    List<RexCall> calls = Expressions.find(expressions, FiniteSubqueries::isSubquery);
    return calls.stream().noneMatch(SubqueryTranslator::readsStream)
        ? List.of()
        : calls.stream()
            .filter(
                call ->
                    !readsStream(call)
                        && call.getOperands().stream().allMatch(Fallibility::cannotFail))
            .toList();
  }

  private static boolean readsStream(RexCall call) {
    return TemporalJoinTranslator.named(
            ((SubqueryOperator) call.getOperator()).definition().query())
        .anyMatch(stream -> stream.kind() == StreamSchema.Kind.STREAM);
  }

  /** As {@link RowTranslator#filter}, for a condition that may have subqueries. */
  Relation filter(Relation input, RexNode condition) {
    if (!FiniteSubqueries.anyIn(List.of(condition))) {
      return RowTranslator.filter(input, condition);
    }
    if (!FromTranslator.isPlain(condition)) {
      refuseIn(List.of(condition), "the arguments of a window", SELECT_IT);
    }
    int width = input.columns().size();
    Relation rows =
        expand(
            input.select(Expressions.concat(input.columns(), List.of(input.resolve(condition)))),
            true);
    rows = RowTranslator.filter(rows, new RexInputRef(width, condition.getType()));
    return rows.select(rows.columns().subList(0, width));
  }

  /** The relation with no subquery left in its columns. */
  Relation expand(Relation input) {
    return expand(input, false);
  }

  /** The last column {@code isCondition} if NULL means the same there as FALSE. */
  private Relation expand(Relation input, boolean isCondition) {
    Relation rows = input;
    while (FiniteSubqueries.anyIn(rows.columns())) {
      RexCall call =
          Expressions.find(
                  rows.columns(),
                  part ->
                      FiniteSubqueries.isSubquery(part)
                          && !FiniteSubqueries.anyIn(((RexCall) part).getOperands()))
              .get(0);
      rows =
          TemporalJoinTranslator.readsBounds(call)
              ? WindowTranslator.close(rows)
              : new Call(rows, call)
                  .answer(isCondition && onlyTruthCounts(Util.last(rows.columns()), call));
    }
    return rows;
  }

  private static boolean onlyTruthCounts(RexNode condition, RexCall call) {
    if (condition.isA(SqlKind.AND) || condition.isA(SqlKind.OR)) {
      return ((RexCall) condition)
          .getOperands().stream().allMatch(operand -> onlyTruthCounts(operand, call));
    }
    return condition.equals(call) || Expressions.find(List.of(condition), call::equals).isEmpty();
  }

  private static void checkOuter(Relation rows, RexCall call) {
    if (!TemporalJoinTranslator.hasEvents(rows)) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "In a continuous query, a subquery in an expression is read when an event arrives, and"
              + " the SELECT around this one reads no stream; write a JOIN, which follows the"
              + " changes of both sides");
    }
    if (OverTranslator.anyIn(call.getOperands())) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "On a stream, a subquery cannot test the result of OVER; " + SELECT_IT);
    }
    if (rows.source() instanceof RowSource.Planned planned
        && planned.traits().changing()
        && removesOtherValues(planned.node())) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "With RSTREAM or IRSTREAM, a subquery cannot follow the aggregates of the outermost"
              + " SELECT, whose rows leave with other values than they entered with; put the"
              + " aggregates in a SELECT in FROM");
    }
  }

  private static boolean removesOtherValues(PlanNode node) {
    if (!(node instanceof PlanNode.Step step)) {
      return false;
    }
    OperatorSpec spec =
        step.operator() instanceof SlidingAggregateSpec sliding
            ? sliding.grouping()
            : step.operator();
    if (spec instanceof GroupAggregateSpec groups) {
      return groups.shape() == GroupAggregateSpec.Shape.PER_EVENT
          || groups.shape() == GroupAggregateSpec.Shape.PER_GROUP;
    }
    return spec instanceof CalcSpec && removesOtherValues(step.inputs().get(0));
  }

  /**
   * One subquery while it is planned. Expressions here read the columns of {@code rows}: the outer
   * ones, the call's operands, and then the results of each probe.
   */
  private final class Call {
    private final SubqueryOperator.Definition definition;
    private final RexNode placeholder;
    private final int width;
    private final CorrelatedRows.Splitter splitter;
    private Relation rows;

    Call(Relation outer, RexCall call) {
      checkOuter(outer, call);
      definition = ((SubqueryOperator) call.getOperator()).definition();
      placeholder = call.clone(call.getType(), List.of());
      width = outer.columns().size();
      RexNode guard = FiniteSubqueries.guard(outer.columns(), call);
      boolean guarded =
          !guard.isAlwaysTrue()
              && !FiniteSubqueries.anyIn(List.of(guard))
              && !OverTranslator.anyIn(List.of(guard))
              && !TemporalJoinTranslator.readsBounds(guard);
      List<RexNode> columns =
          new ArrayList<>(
              Expressions.replace(outer.columns(), part -> part.equals(call) ? placeholder : null));
      List<RexNode> operands = new ArrayList<>();
      for (RexNode operand : call.getOperands()) {
        columns.add(
            guarded && !Fallibility.cannotFail(operand)
                ? Expressions.onlyIf(guard, operand)
                : operand);
        operands.add(new RexInputRef(operands.size(), operand.getType()));
      }
      rows = outer.select(columns);
      splitter = new CorrelatedRows.Splitter(inputs, operands, definition.testedCount());
    }

    Relation answer(boolean onlyTruthCounts) {
      if (definition.use() == SubqueryOperator.Use.ARRAY) {
        throw new SluiceException(
            ErrorCode.UNSUPPORTED_QUERY,
            "ARRAY(SELECT x ...) cannot run on a stream; write (SELECT COLLECT(x) ...)");
      }
      RexNode written =
          CorrelatedRows.totalOf(definition.query())
              .map(this::ofTotal)
              .orElseGet(() -> ofRows(onlyTruthCounts));
      RexNode value = Expressions.cast(rows.resolve(written), placeholder.getType());
      return rows.select(
          Expressions.replace(
              rows.columns().subList(0, width), part -> part.equals(placeholder) ? value : null));
    }

    private RexNode ofTotal(Aggregate total) {
      if (SeriesTranslator.isNeeded(total)) {
        throw new SluiceException(
            ErrorCode.UNSUPPORTED_QUERY,
            "An aggregate of a time series needs a time window; compute it in a derived stream, and"
                + " read that with #lastevent or #unique");
      }
      CorrelatedRows members = splitter.rowsOf(total.getInput());
      OperatorInputs arguments = new OperatorInputs();
      List<PlannedAggregate> calls =
          total.getAggCallList().stream()
              .map(call -> PlannedAggregate.of(call, rows.select(members.columns()), arguments))
              .toList();
      List<RexNode> results =
          probe(
              new SubqueryProbe(
                  members,
                  arguments.columns(),
                  calls.stream().map(PlannedAggregate::call).toList(),
                  PartnerSummary.ALL_PARTNERS),
              true);
      List<RexNode> read = new ArrayList<>(operands());
      for (int call = 0; call < calls.size(); call++) {
        read.add(calls.get(call).result().apply(results.get(call)));
      }
      CorrelatedRows row = splitter.resultsOf(definition.query());
      List<RexNode> columns = Expressions.resolve(row.columns(), read);
      RexNode present = allOf(Expressions.resolve(row.conditions(), read));
      return switch (definition.use()) {
        case EXISTS -> REX.makeCall(SqlStdOperatorTable.IS_TRUE, present);
        case SOME ->
            and(
                REX.makeCall(SqlStdOperatorTable.IS_TRUE, present),
                allOf(comparisons(operands(), columns)));
        default ->
            row.conditions().isEmpty()
                ? columns.get(0)
                : Expressions.onlyIf(present, columns.get(0));
      };
    }

    private RexNode ofRows(boolean onlyTruthCounts) {
      if (definition.use() == SubqueryOperator.Use.SCALAR) {
        return onlyRow(splitter.rowsOf(definition.query()));
      }
      CorrelatedRows inner = splitter.rowsOf(withRepeats(definition.query()));
      if (definition.use() == SubqueryOperator.Use.EXISTS) {
        return exists(inner);
      }
      if (SubqueryAnswers.isMembership(definition)) {
        return membership(inner, onlyTruthCounts);
      }
      RexNode value = inner.columns().get(0);
      return SubqueryAnswers.holdsForSome(
          definition,
          operands().get(0),
          aggregate(
              inner, List.of(value, Expressions.withoutNan(value)), SubqueryAnswers.EXTREMES));
    }

    /** Without a DISTINCT at its top. */
    private static RelNode withRepeats(RelNode query) {
      return query instanceof Aggregate distinct
              && distinct.getAggCallList().isEmpty()
              && distinct.getGroupSet().equals(Translator.all(distinct.getInput()))
          ? distinct.getInput()
          : query;
    }

    /** NULL unless there is just one row. Only then is the value computed from its columns. */
    private RexNode onlyRow(CorrelatedRows inner) {
      int operandCount = inner.operands().size();
      List<RexNode> arguments = new ArrayList<>();
      List<AggregateCall> calls = new ArrayList<>(List.of(COUNT));
      List<RexNode> value =
          Expressions.replace(
              inner.columns().subList(0, 1),
              part -> {
                if (!(part instanceof RexInputRef column) || column.getIndex() < operandCount) {
                  return null;
                }
                if (!arguments.contains(column)) {
                  calls.add(AggregateCall.of(AggregateKind.LAST_VALUE, arguments.size()));
                  arguments.add(column);
                }
                return new RexInputRef(
                    operandCount + 1 + arguments.indexOf(column), column.getType());
              });
      List<RexNode> results = probe(new SubqueryProbe(inner, arguments, calls, 2), false);
      return Expressions.onlyIf(
          REX.makeCall(SqlStdOperatorTable.EQUALS, results.get(0), ONE_ROW),
          Expressions.resolve(value, Expressions.concat(operands(), results)).get(0));
    }

    private RexNode exists(CorrelatedRows inner) {
      for (RexNode condition : inner.correlations()) {
        Optional<RexCall> bound = inner.asBound(condition);
        if (bound.isPresent() && inner.without(condition).isKeyed()) {
          return holdsForExtreme(inner.without(condition), bound.get());
        }
      }
      return isPositive(
          probe(new SubqueryProbe(inner, List.of(), List.of(COUNT), 1), false).get(0));
    }

    /** A row passes a bound just if the least or the greatest does, so no others are tested. */
    private RexNode holdsForExtreme(CorrelatedRows inner, RexCall bound) {
      boolean greatest = bound.isA(SqlKind.LESS_THAN) || bound.isA(SqlKind.LESS_THAN_OR_EQUAL);
      RexNode value = RexUtil.shift(bound.getOperands().get(1), inner.operands().size());
      RexNode extreme =
          aggregate(
                  inner,
                  List.of(Expressions.withoutNan(value)),
                  List.of(AggregateCall.of(greatest ? AggregateKind.MAX : AggregateKind.MIN, 0)))
              .get(0);
      RexNode limit = Expressions.resolve(bound.getOperands().subList(0, 1), operands()).get(0);
      return REX.makeCall(
          SqlStdOperatorTable.IS_TRUE,
          Expressions.onlyIf(
              REX.makeCall(SqlStdOperatorTable.IS_NOT_NULL, extreme),
              REX.makeCall(bound.getOperator(), limit, extreme)));
    }

    /** A value that equals none is unknown if a comparison is. */
    private RexNode membership(CorrelatedRows inner, boolean onlyTruthCounts) {
      List<RexNode> equalities = comparisons(inner.operands(), inner.columns());
      if (onlyTruthCounts) {
        return exists(inner.where(equalities));
      }
      AggregateCall known = AggregateCall.of(AggregateKind.COUNT, 0);
      if (equalities.size() == 1
          && inner.where(equalities).isKeyed()
          && !inner.readsOuterRow(inner.columns())) {
        RexNode found = exists(inner.where(equalities));
        List<RexNode> counts = aggregate(inner, inner.columns(), List.of(COUNT, known));
        RexNode untestable =
            and(
                REX.makeCall(SqlStdOperatorTable.IS_NULL, operands().get(0)),
                isPositive(counts.get(0)));
        return foundOrUnknown(
            found,
            REX.makeCall(
                SqlStdOperatorTable.OR, untestable, isGreater(counts.get(0), counts.get(1))));
      }
      RexNode equal = allOf(equalities);
      List<RexNode> counts =
          aggregate(
              inner,
              List.of(equal, Expressions.onlyIf(equal, Expressions.ONE)),
              List.of(COUNT, known, AggregateCall.of(AggregateKind.COUNT, 1)));
      return foundOrUnknown(isPositive(counts.get(2)), isGreater(counts.get(0), counts.get(1)));
    }

    private List<RexNode> comparisons(List<RexNode> operands, List<RexNode> columns) {
      SqlOperator comparison = definition.comparison();
      List<RexNode> all = new ArrayList<>();
      for (int index = 0; index < definition.testedCount(); index++) {
        List<RexNode> sides = List.of(operands.get(index), columns.get(index));
        all.add(
            definition.holdsForNan() && comparison.getKind() != SqlKind.EQUALS
                ? REX.makeCall(
                    SqlStdOperatorTable.NOT,
                    REX.makeCall(
                        RelOptUtil.op(comparison.getKind().negateNullSafe(), comparison), sides))
                : REX.makeCall(comparison, sides));
      }
      return all;
    }

    private List<RexNode> aggregate(
        CorrelatedRows inner, List<RexNode> arguments, List<AggregateCall> calls) {
      return probe(new SubqueryProbe(inner, arguments, calls, PartnerSummary.ALL_PARTNERS), false);
    }

    private List<RexNode> probe(SubqueryProbe probe, boolean takesAllEvents) {
      int first = rows.columns().size();
      rows = probe.appendTo(rows, width, takesAllEvents);
      return references(first, rows.columns().size());
    }

    private List<RexNode> operands() {
      return references(width, width + splitter.operands().size());
    }

    private List<RexNode> references(int from, int to) {
      return IntStream.range(from, to)
          .<RexNode>mapToObj(
              column -> new RexInputRef(column, rows.columns().get(column).getType()))
          .toList();
    }
  }

  private static RexNode foundOrUnknown(RexNode found, RexNode unknown) {
    return REX.makeCall(
        SqlStdOperatorTable.OR,
        found,
        Expressions.onlyIf(REX.makeCall(SqlStdOperatorTable.NOT, unknown), REX.makeLiteral(false)));
  }

  private static RexNode isPositive(RexNode count) {
    return REX.makeCall(SqlStdOperatorTable.GREATER_THAN_OR_EQUAL, count, ONE_ROW);
  }

  private static RexNode isGreater(RexNode count, RexNode other) {
    return REX.makeCall(SqlStdOperatorTable.GREATER_THAN, count, other);
  }

  private static RexNode and(RexNode first, RexNode second) {
    return REX.makeCall(SqlStdOperatorTable.AND, first, second);
  }

  private static RexNode allOf(List<RexNode> conditions) {
    return RexUtil.composeConjunction(REX, conditions);
  }
}
