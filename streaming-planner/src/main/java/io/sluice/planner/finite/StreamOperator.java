package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.scan.ScanFilter;
import io.sluice.planner.plan.FiniteOperator;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.scan.RowStream;
import java.util.List;
import java.util.function.Consumer;

/** An operator that does its work as it lends its rows. */
public interface StreamOperator extends FiniteOperator {
  @Override
  default void run(List<PlanNode> inputs, FiniteRun run, Consumer<Batch> output) {
    open(inputs, run, ScanFilter.NONE, rows -> rows.read(output));
  }

  @Override
  void open(List<PlanNode> inputs, FiniteRun run, ScanFilter wanted, Consumer<RowStream> reader);
}
