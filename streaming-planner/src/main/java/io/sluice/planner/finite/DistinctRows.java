package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.spi.Field;
import io.sluice.planner.plan.FiniteOperator;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import java.util.List;
import java.util.function.Consumer;

/** Gives each row when it is first seen. */
public record DistinctRows(List<Field> fields) implements FiniteOperator {
  @Override
  public void run(List<PlanNode> inputs, FiniteRun run, Consumer<Batch> output) {
    try (Deduplicator distinct = new Deduplicator(run, fields, output)) {
      run.read(inputs.get(0), distinct::add);
      distinct.finish();
    }
  }

  @Override
  public String explain() {
    return "Distinct";
  }

  @Override
  public boolean keepsOrder() {
    return true;
  }
}
