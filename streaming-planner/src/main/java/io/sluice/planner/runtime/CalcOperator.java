package io.sluice.planner.runtime;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.RowSelector;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.SingleInputOperator;
import io.sluice.core.spi.DataType;
import java.util.ArrayList;
import java.util.List;

/** Runs a {@link CalcSpec}. */
final class CalcOperator extends SingleInputOperator {
  private final CalcSpec spec;
  private final OperatorContext context;
  private final CalcPrograms programs;
  private final RowSelector selector = new RowSelector();

  /** Whether its batches need their times and marks, and not just their values. */
  private final boolean timed;

  CalcOperator(CalcSpec spec, boolean timed, OperatorContext context, Receiver output) {
    super(output);
    this.timed = timed;
    this.spec = spec;
    this.context = context;
    this.programs = new CalcPrograms(spec, context.runValues());
  }

  @Override
  public void accept(Batch batch) {
    int width = spec.outputs().size();
    Scratch scratch = Scratch.forRows(batch.size());
    ColumnBuilder[] computed = new ColumnBuilder[width];
    for (int column = 0; column < width; column++) {
      if (spec.sources().get(column) == CalcSpec.COMPUTED) {
        DataType type = spec.outputs().get(column);
        computed[column] =
            spec.filters() ? scratch.builder(type) : new ColumnBuilder(type, batch.size());
      }
    }
    int[] selected = scratch.rowNumbers();
    int count = programs.run(batch.rows(), batch.starts(), computed, selected, context);
    if (count == 0) {
      selector.skip(batch);
      return;
    }
    List<Column> columns = new ArrayList<>(width);
    for (int column = 0; column < width; column++) {
      int source = spec.sources().get(column);
      if (source != CalcSpec.COMPUTED) {
        columns.add(
            count < batch.size()
                ? batch.column(source).gather(selected, count)
                : batch.column(source));
      } else {
        // A result may wait long for its reader, so it must not hold arrays made for all rows.
        Column values = computed[column].build();
        columns.add(spec.filters() || count < batch.size() ? values.slice(0, count) : values);
      }
    }
    Rows rows = new Rows(count, columns);
    output.accept(
        timed
            ? selector.select(batch, selected, count, rows)
            : new Batch(rows, RowArrays.zeros(count)));
  }
}
