package io.sluice.planner.runtime;

import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.SingleInputOperator;
import io.sluice.core.operator.StatelessSpec;

/** Makes the rows that leave enter instead, once {@code _op} tells them apart. */
public record ChangesAsRowsSpec() implements StatelessSpec {
  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return SingleInputOperator.mapping(output, batch -> batch.withRemovals(null));
  }

  @Override
  public String explain() {
    return "Take each change as a row";
  }
}
