package io.sluice.planner.runtime;

import io.sluice.core.batch.Batch;
import io.sluice.core.layout.Lineage;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import io.sluice.core.operator.SingleInputOperator;
import java.util.List;

/** Makes the rows that leave enter instead, once {@code _op} tells them apart. */
public record ChangesAsRowsSpec() implements OperatorSpec {
  @Override
  public Operator create(OperatorContext context, Receiver receiver) {
    return new SingleInputOperator(receiver) {
      @Override
      public void accept(Batch batch) {
        output.accept(batch.withRemovals(null));
      }
    };
  }

  @Override
  public boolean usesTime() {
    return false;
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    return inputs.get(0);
  }

  @Override
  public Sharding sharding() {
    return Sharding.any(column -> column);
  }

  @Override
  public String explain() {
    return "Take each change as a row";
  }
}
