package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.planner.plan.FiniteOperator;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import java.util.List;
import java.util.function.Consumer;

/** UNION ALL: one input after the other. */
public record Concatenation() implements FiniteOperator {
  @Override
  public void run(List<PlanNode> inputs, FiniteRun run, Consumer<Batch> output) {
    inputs.forEach(input -> run.read(input, output));
  }

  @Override
  public String explain() {
    return "Union all";
  }
}
