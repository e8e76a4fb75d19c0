package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.spi.Field;
import io.sluice.core.state.KeyTable;
import io.sluice.planner.plan.FiniteOperator;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import java.util.List;
import java.util.function.Consumer;

/** Gives each row when it is first seen. */
public record DistinctRows(List<Field> fields) implements FiniteOperator {
  @Override
  public void run(List<PlanNode> inputs, FiniteRun run, Consumer<Batch> output) {
    KeyTable seen = new KeyTable(fields);
    run.holding(
        seen::bytes, () -> run.read(inputs.get(0), batch -> output.accept(unseen(batch, seen))));
  }

  /** The rows that are not in the table yet, and now are. */
  static Batch unseen(Batch batch, KeyTable seen) {
    Column[] columns = batch.rows().columnArray();
    int[] selected = new int[batch.size()];
    int count = 0;
    for (int row = 0; row < batch.size(); row++) {
      int known = seen.size();
      if (seen.add(columns, row) == known) {
        selected[count++] = row;
      }
    }
    return batch.select(selected, count);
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
