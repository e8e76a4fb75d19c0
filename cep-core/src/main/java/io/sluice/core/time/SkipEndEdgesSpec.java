package io.sluice.core.time;

import io.sluice.core.batch.Batch;
import io.sluice.core.layout.Lineage;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import io.sluice.core.operator.SingleInputOperator;
import java.util.List;
import java.util.stream.IntStream;

/** Leaves out end edges, for an operator that takes each event once and has no use for its end. */
public record SkipEndEdgesSpec() implements OperatorSpec {
  @Override
  public Operator create(OperatorContext context, Receiver receiver) {
    return new SingleInputOperator(receiver) {
      @Override
      public void accept(Batch batch) {
        int[] rows =
            IntStream.range(0, batch.size()).filter(row -> !batch.isEndEdge(row)).toArray();
        if (rows.length > 0) {
          output.accept(batch.select(rows, rows.length));
        }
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
    return "Skip end edges";
  }
}
