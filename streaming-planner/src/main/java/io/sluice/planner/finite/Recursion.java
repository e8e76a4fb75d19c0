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
          Batch fresh = all ? batch : unseen(batch, seen);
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

  /** Its second input may need the times of the rows that either has given. */
  @Override
  public boolean usesTime() {
    return true;
  }

  @Override
  public String explain() {
    return "Repeat the second input on the latest rows" + (all ? "" : ", distinct");
  }

  /** The rows that are not in the table yet, and now are. */
  private static Batch unseen(Batch batch, KeyTable seen) {
    int known = seen.size();
    int[] slots = new int[batch.size()];
    seen.addAll(batch.rows().columnArray(), 0, batch.size(), slots);
    return Deduplicator.firstOfEach(batch, slots, known);
  }
}
