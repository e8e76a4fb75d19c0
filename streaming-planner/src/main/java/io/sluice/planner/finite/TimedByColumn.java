package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.spi.Field;
import io.sluice.planner.plan.FiniteOperator;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import java.util.List;
import java.util.function.Consumer;

/** Makes each row a point at the time in a DATETIME column. With NULL there, it is a row error. */
public record TimedByColumn(List<Field> fields, int column) implements FiniteOperator {
  @Override
  public void run(List<PlanNode> inputs, FiniteRun run, Consumer<Batch> output) {
    run.read(
        inputs.get(0),
        batch -> {
          LongColumn times = (LongColumn) batch.column(column);
          int[] selected = new int[batch.size()];
          int count = 0;
          for (int row = 0; row < batch.size(); row++) {
            if (times.isNull(row)) {
              run.context()
                  .rowError(
                      "the time " + fields.get(column).name() + " is NULL",
                      batch.rows().box(row, fields)::toString);
            } else {
              selected[count++] = row;
            }
          }
          output.accept(new Batch(batch.rows(), times.values()).select(selected, count));
        });
  }

  @Override
  public String explain() {
    return "Take the time from " + fields.get(column).name();
  }
}
