package io.sluice.planner.translate;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.AggregateKind;
import io.sluice.planner.function.AggregateOperator;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/**
 * One aggregate call on an operator's inputs.
 *
 * @param result the call's value, given the operator's output column for it
 */
record PlannedAggregate(AggregateCall call, UnaryOperator<RexNode> result) {
  static PlannedAggregate of(
      org.apache.calcite.rel.core.AggregateCall call, Relation input, OperatorInputs inputs) {
    return of(
        (AggregateOperator) call.getAggregation(),
        call.getArgList().stream().map(input.columns()::get).toList(),
        call.isDistinct(),
        call.hasFilter() ? input.columns().get(call.filterArg) : Expressions.REX.makeLiteral(true),
        inputs);
  }

  /** A FILTER becomes NULL arguments, which aggregates skip; so it also guards their evaluation. */
  static PlannedAggregate of(
      AggregateOperator function,
      List<RexNode> arguments,
      boolean distinct,
      RexNode filter,
      OperatorInputs inputs) {
    boolean filtered = !filter.isAlwaysTrue();
    if (filtered && !function.ignoringNulls().equals(function)) {
      // These two keep a NULL, so a value travels in an array, which is NULL only if filtered out.
      RexNode value = arguments.get(0);
      RexNode boxed = Expressions.REX.makeCall(SqlStdOperatorTable.ARRAY_VALUE_CONSTRUCTOR, value);
      return new PlannedAggregate(
          of(function.ignoringNulls(), List.of(boxed), distinct, filter, inputs).call,
          array -> Expressions.REX.makeCall(SqlStdOperatorTable.ITEM, array, Expressions.ONE));
    }
    List<Integer> columns = new ArrayList<>();
    for (RexNode argument :
        arguments.isEmpty() && filtered ? List.of(Expressions.ONE) : arguments) {
      RexNode value = takesNumbers(function.function()) ? Expressions.number(argument) : argument;
      columns.add(inputs.add(filtered ? Expressions.onlyIf(filter, value) : value));
    }
    return new PlannedAggregate(function.call(columns, distinct), UnaryOperator.identity());
  }

  private static boolean takesNumbers(AggregateKind function) {
    return switch (function) {
      case SUM, AVG, VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP -> true;
      default -> false;
    };
  }
}
