package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.spi.Field;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.spill.BoundedOutput;
import io.sluice.planner.spill.PagedRows;
import io.sluice.planner.spill.Positions;
import java.util.List;
import java.util.function.Consumer;

/** Writes each row of an OVER with the values of its functions, and then its position. */
final class OverOutput {
  private final PagedRows.Cursor cursor;
  private final List<OverColumn> functions;
  private final int width;
  private final BoundedOutput buffer;

  OverOutput(
      PagedRows rows,
      List<Field> fields,
      List<OverColumn> functions,
      FiniteRun run,
      Consumer<Batch> output) {
    this.functions = functions;
    cursor = rows.newCursor();
    width = fields.size() - functions.size();
    buffer = new BoundedOutput(run, Positions.beside(fields), output);
  }

  /** Adds the partition's current row, unless one of its values is a row error. */
  void add(OverPartition partition) {
    int row = buffer.nextRow();
    boolean whole = true;
    for (int function = 0; function < functions.size(); function++) {
      whole &= functions.get(function).compute(partition, buffer.column(width + function), row);
    }
    if (!whole) {
      return;
    }
    int source = cursor.seek(partition.position());
    for (int column = 0; column < width; column++) {
      buffer.column(column).copy(row, cursor.columns()[column], source);
    }
    buffer.column(width + functions.size()).copy(row, cursor.columns()[width], source);
    buffer.commit(row, cursor.batch().starts()[source]);
  }

  void finish() {
    buffer.finish();
  }
}
