package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.spi.Field;
import io.sluice.core.state.KeyTable;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import java.util.List;
import java.util.function.Consumer;

/** WITH RECURSIVE: the first input, then the second on the latest rows until it gives none. */
public record Recursion(int binding, List<Field> fields, boolean all) implements BoundRows.Binder {
  @Override
  public void run(List<PlanNode> inputs, FiniteRun run, Consumer<Batch> output) {
    KeyTable seen = new KeyTable(fields);
    Batches latest = new Batches();
    Consumer<Batch> taker =
        batch -> {
          Batch fresh = all ? batch : DistinctRows.unseen(batch, seen);
          latest.add(fresh);
          output.accept(fresh);
        };
    run.holding(
        () -> seen.bytes() + latest.bytes(),
        () -> {
          run.read(inputs.get(0), taker);
          while (latest.rowCount() > 0) {
            long bytes = latest.bytes();
            List<Batch> before = latest.takeAll();
            run.holding(() -> bytes, () -> run.read(inputs.get(1), binding, before, taker));
          }
        });
  }

  @Override
  public String explain() {
    return "Repeat the second input on the latest rows" + (all ? "" : ", distinct");
  }
}
