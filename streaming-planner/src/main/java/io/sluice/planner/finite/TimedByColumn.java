package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.spi.Field;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.scan.RowStep;
import io.sluice.planner.scan.RowStream;
import java.util.List;
import java.util.function.Consumer;

/** Makes each row a point at the time in a DATETIME column. With NULL there, it is a row error. */
public record TimedByColumn(List<Field> fields, int column) implements StreamOperator, RowStep {
  @Override
  public void open(
      List<PlanNode> inputs, FiniteRun run, ScanFilter wanted, Consumer<RowStream> reader) {
    run.open(inputs.get(0), ScanFilter.NONE, rows -> reader.accept(rows.through(this)));
  }

  @Override
  public Consumer<Batch> create(OperatorContext context, Consumer<Batch> output) {
    return batch -> {
      LongColumn times = (LongColumn) batch.column(column);
      Batch timed = new Batch(batch.rows(), times.values());
      for (int row = 0; times.nulls() != null && row < batch.size(); row++) {
        if (times.isNull(row)) {
          context.rowError(
              "the time " + fields.get(column).name() + " is NULL",
              batch.rows().box(row, fields)::toString);
        }
      }
      output.accept(times.nulls() == null ? timed : timed.filter(row -> !times.isNull(row)));
    };
  }

  @Override
  public String explain() {
    return "Take the time from " + fields.get(column).name();
  }
}
