package io.sluice.planner.translate;

import io.sluice.core.ranking.SortKey;
import io.sluice.planner.finite.OverRows;
import io.sluice.planner.function.OverMarker;
import io.sluice.planner.over.WindowFunction;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;

/** Plans the OVER calls of a plain SELECT that share a partition and an order. */
final class FiniteOver {
  /** The rows that a call sees, and their order. */
  private record Layout(
      List<RexNode> partition, List<RexNode> order, List<OverMarker.Direction> directions) {}

  private final OperatorInputs inputs = new OperatorInputs();
  private final List<WindowFunction> functions = new ArrayList<>();
  private final List<UnaryOperator<RexNode>> results = new ArrayList<>();

  private FiniteOver() {}

  /** Plans the first of the calls, which stand in the input's columns, and those like it. */
  static Relation apply(Relation input, List<RexCall> ready) {
    Layout layout = layout(ready.get(0));
    return new FiniteOver()
        .plan(input, layout, ready.stream().filter(call -> layout(call).equals(layout)).toList());
  }

  /** Whether an OVER in the expressions names no order, and so takes its rows as they come. */
  static boolean dependOnOrder(List<RexNode> expressions) {
    return Expressions.find(expressions, OverTranslator::isOver).stream()
        .anyMatch(
            call ->
                OverTranslator.operator(call).directions().isEmpty()
                    || dependOnOrder(call.getOperands()));
  }

  private Relation plan(Relation input, Layout layout, List<RexCall> calls) {
    calls.forEach(this::add);
    List<Integer> partition = inputs.addAll(layout.partition);
    List<SortKey> order = new ArrayList<>();
    for (RexNode key : layout.order) {
      OverMarker.Direction direction = layout.directions.get(order.size());
      order.add(new SortKey(inputs.add(key), direction.descending(), direction.nullsFirst()));
    }
    Map<RexNode, Integer> places = Expressions.placesOf(calls);
    List<RexNode> columns = inputs.carry(input.columns(), places::containsKey);
    RowSource.Planned rows = input.compute(inputs.columns());
    OverRows operator =
        new OverRows(
            rows.fields(),
            partition,
            order,
            order.isEmpty() && !FiniteNodes.isInOrder(rows.node()),
            functions);
    List<RexNode> added =
        Util.skip(Expressions.inputs(operator.outputFields()), rows.fields().size());
    return Relation.of(
        FiniteNodes.extend(rows, operator, operator.outputFields()),
        Expressions.replace(
            columns,
            expression -> {
              int call = places.getOrDefault(expression, -1);
              return call < 0 ? null : results.get(call).apply(added.get(call));
            }));
  }

  private void add(RexCall call) {
    OverMarker over = OverTranslator.operator(call);
    List<RexNode> arguments = over.arguments(call.getOperands());
    if (over.computation() instanceof OverMarker.Framed framed) {
      PlannedAggregate planned =
          PlannedAggregate.of(
              framed.function(),
              arguments,
              framed.distinct(),
              over.filter(call.getOperands()),
              inputs);
      functions.add(new WindowFunction.Aggregate(planned.call(), framed.frame()));
      results.add(planned.result());
      return;
    }
    List<Integer> columns =
        arguments.stream()
            .map(value -> inputs.add(Expressions.cast(value, call.getType())))
            .toList();
    if (over.computation() instanceof OverMarker.Lag lag) {
      Integer otherwise = columns.size() > 1 ? columns.get(1) : null;
      functions.add(
          new WindowFunction.Lag(columns.get(0), lag.offset(), otherwise, lag.ignoreNulls()));
    } else if (over.computation() instanceof OverMarker.Nth nth) {
      functions.add(
          new WindowFunction.Nth(columns.get(0), nth.position(), nth.ignoreNulls(), nth.frame()));
    } else {
      functions.add(((OverMarker.Placing) over.computation()).function());
    }
    results.add(UnaryOperator.identity());
  }

  private static Layout layout(RexCall call) {
    OverMarker over = OverTranslator.operator(call);
    List<RexNode> partition = over.partition(call.getOperands());
    List<RexNode> order = over.order(call.getOperands());
    boolean measures =
        (over.computation() instanceof OverMarker.Framed framed && framed.frame().measuresValues())
            || (over.computation() instanceof OverMarker.Nth nth && nth.frame().measuresValues());
    if (!measures) {
      return new Layout(partition, order, over.directions());
    }
    if (order.isEmpty()) {
      return new Layout(
          partition, List.of(Expressions.ROWTIME), List.of(new OverMarker.Direction(false, false)));
    }
    RexNode key = order.get(0);
    RelDataType type = key.getType();
    boolean isAny = SluiceTypeFactory.isAny(type);
    if (order.size() > 1
        || !(isAny || SqlTypeUtil.isNumeric(type) || SqlTypeUtil.isDatetime(type))) {
      throw SqlText.invalid(
          over.position(), "a RANGE with a length needs an ORDER BY of one number or time");
    }
    boolean inNumbers =
        !(over.computation() instanceof OverMarker.Framed framed) || framed.inNumbers();
    if (SqlTypeUtil.isDate(type) || (isAny && !inNumbers)) {
      key = Expressions.cast(key, Expressions.ROWTIME.getType());
    }
    return new Layout(partition, List.of(Expressions.number(key)), over.directions());
  }
}
