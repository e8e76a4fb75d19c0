package io.sluice.planner.function;

import io.sluice.core.spi.DataType;
import java.util.List;

/**
 * The WHERE of a SELECT that stands for what the SELECT in its FROM gives under its output clause.
 * That has the rules of an outermost SELECT.
 */
public final class OutputOperator extends VaryingOperator {
  private final OutputClause clause;
  private final boolean aggregates;
  private final boolean distinctUpdates;

  public OutputOperator(OutputClause clause, boolean aggregates, boolean distinctUpdates) {
    super("OUTPUT" + List.of(clause, aggregates, distinctUpdates), returning(DataType.BOOLEAN));
    this.clause = clause;
    this.aggregates = aggregates;
    this.distinctUpdates = distinctUpdates;
  }

  public OutputClause clause() {
    return clause;
  }

  public boolean aggregates() {
    return aggregates;
  }

  public boolean distinctUpdates() {
    return distinctUpdates;
  }
}
