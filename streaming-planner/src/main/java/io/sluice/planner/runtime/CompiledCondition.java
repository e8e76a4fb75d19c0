package io.sluice.planner.runtime;

import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.operator.JoinCondition;
import io.sluice.core.operator.OperatorContext;
import java.util.regex.Matcher;

/** A join's condition, as a filter on pairs that computes no column. */
public record CompiledCondition(CalcSpec filter) implements JoinCondition {
  @Override
  public Matcher create(OperatorContext context) {
    CalcPrograms programs = new CalcPrograms(filter, context.runValues());
    return (pairs, passed) ->
        programs.run(pairs, new long[0], new ColumnBuilder[0], passed, context);
  }
}
