package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.spi.Field;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.RowQueues;
import io.sluice.core.state.SlotLists;
import io.sluice.core.state.SlotPool;
import io.sluice.planner.plan.FiniteOperator;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.spill.HeldState;
import java.util.List;
import java.util.function.Consumer;

/** The rows that have entered and not left by the end. Of equal ones, the oldest leaves first. */
public record NetRows(List<Field> fields) implements FiniteOperator {

  @Override
  public void run(List<PlanNode> inputs, FiniteRun run, Consumer<Batch> output) {
    Present present = new Present(fields);
    run.holding(
        present,
        () -> {
          run.read(inputs.get(0), present::change);
          present.give(run.buffer(fields, output));
        });
  }

  @Override
  public boolean usesTime() {
    return true;
  }

  @Override
  public String explain() {
    return "Keep the rows that have not left";
  }

  @Override
  public boolean keepsOrder() {
    return true;
  }

  private static final class Present implements HeldState {
    private static final int ALL = 0;

    private final RowQueues rows;
    private final KeyTable distinct;

    /** For each of the distinct rows, the slots of those that equal it. */
    private final SlotLists equal = new SlotLists();

    Present(List<Field> fields) {
      rows = new RowQueues(fields);
      distinct = new KeyTable(fields);
    }

    void change(Batch batch) {
      Column[] columns = batch.rows().columnArray();
      for (int row = 0; row < batch.size(); row++) {
        int values = distinct.add(columns, row);
        if (batch.isRemoval(row)) {
          rows.remove(ALL, equal.first(values));
          equal.remove(values, equal.first(values));
        } else {
          equal.append(values, rows.append(ALL, columns, row, batch.starts()[row]));
        }
        if (equal.size(values) == 0) {
          distinct.remove(values);
        }
      }
    }

    void give(OutputBuffer buffer) {
      for (int slot = rows.first(ALL); slot != SlotPool.NONE; slot = rows.next(slot)) {
        buffer.nextRow(rows.columns(), slot);
        buffer.commit(rows.mark(slot));
      }
      buffer.finish();
    }

    @Override
    public long bytes() {
      return rows.bytes() + distinct.bytes();
    }
  }
}
