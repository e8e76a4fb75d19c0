package io.sluice.core.time;

import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.SingleInputOperator;
import io.sluice.core.operator.StatelessSpec;

/** Leaves out end edges, for an operator that takes each event once and has no use for its end. */
public record SkipEndEdgesSpec() implements StatelessSpec {
  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return SingleInputOperator.mapping(output, batch -> batch.filter(row -> !batch.isEndEdge(row)));
  }

  @Override
  public String explain() {
    return "Skip end edges";
  }
}
