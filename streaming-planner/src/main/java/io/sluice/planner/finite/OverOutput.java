package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.ColumnStorage;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.spill.PagedRows;
import io.sluice.planner.spill.Positions;
import io.sluice.planner.spill.SpillFile;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Writes each row of an OVER with the values of its functions, and then its position. */
final class OverOutput {
  private final PagedRows.Cursor cursor;
  private final List<OverColumn> functions;
  private final int width;
  private final OutputBuffer buffer;
  private final long mostBytes;

  /** The columns whose values may be large, such as the arrays of COLLECT. */
  private final int[] objects;

  private long bytes;

  OverOutput(
      PagedRows rows,
      List<Field> fields,
      List<OverColumn> functions,
      FiniteRun run,
      Consumer<Batch> output) {
    this.functions = functions;
    cursor = rows.newCursor();
    width = fields.size() - functions.size();
    buffer = run.buffer(Positions.beside(fields), output);
    mostBytes = SpillFile.blockBytes(run);
    objects =
        IntStream.range(width, fields.size())
            .filter(column -> ColumnStorage.of(fields.get(column).type()) == ColumnStorage.OBJECT)
            .toArray();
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
    for (int column : objects) {
      bytes += ValueSizes.estimate(buffer.column(column).build().box(row, DataType.ANY));
    }
    buffer.commit(cursor.batch().starts()[source]);
    if (bytes > mostBytes) {
      buffer.advance(Long.MIN_VALUE);
      bytes = 0;
    }
  }

  void finish() {
    buffer.finish();
  }
}
