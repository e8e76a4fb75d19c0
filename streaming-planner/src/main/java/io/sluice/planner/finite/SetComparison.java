package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.spi.Field;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.SlotLongs;
import io.sluice.core.state.SlotPool;
import io.sluice.planner.plan.FiniteOperator;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import java.util.List;
import java.util.function.Consumer;

/**
 * The rows of the first input that the second has ({@code intersect}) or lacks. Under {@code all} a
 * row of the second stands for just one of the first; otherwise for all that equal it.
 */
public record SetComparison(List<Field> fields, boolean intersect, boolean all)
    implements FiniteOperator {
  @Override
  public void run(List<PlanNode> inputs, FiniteRun run, Consumer<Batch> output) {
    KeyTable others = new KeyTable(fields);
    SlotLongs counts = new SlotLongs();
    run.holding(
        () -> others.bytes() + (long) Long.BYTES * others.size(),
        () -> {
          run.read(inputs.get(1), batch -> count(batch, others, counts));
          run.read(inputs.get(0), batch -> output.accept(compare(batch, others, counts)));
        });
  }

  private static void count(Batch batch, KeyTable others, SlotLongs counts) {
    Column[] columns = batch.rows().columnArray();
    for (int row = 0; row < batch.size(); row++) {
      int slot = others.add(columns, row);
      counts.set(slot, counts.get(slot) + 1);
    }
  }

  private Batch compare(Batch batch, KeyTable others, SlotLongs counts) {
    Column[] columns = batch.rows().columnArray();
    int[] selected = new int[batch.size()];
    int count = 0;
    for (int row = 0; row < batch.size(); row++) {
      int slot = others.find(columns, row);
      boolean found = slot != SlotPool.NONE && counts.get(slot) > 0;
      if (found && all) {
        counts.set(slot, counts.get(slot) - 1);
      }
      if (found == intersect) {
        selected[count++] = row;
      }
    }
    return batch.select(selected, count);
  }

  @Override
  public String explain() {
    return (intersect ? "Intersect" : "Except") + (all ? " all" : "");
  }
}
