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
import java.util.ArrayList;
import java.util.List;

/** Runs a {@link CalcSpec}. */
final class CalcOperator extends SingleInputOperator {
  private final CalcSpec spec;
  private final CalcPrograms programs;
  private final RowSelector selector = new RowSelector();

  CalcOperator(CalcSpec spec, OperatorContext context, Receiver output) {
    super(output);
    this.spec = spec;
    this.programs = new CalcPrograms(spec, context);
  }

  @Override
  public void accept(Batch batch) {
    int width = spec.outputs().size();
    ColumnBuilder[] computed = new ColumnBuilder[width];
    for (int column = 0; column < width; column++) {
      if (spec.copied().get(column) == CalcSpec.COMPUTED) {
        computed[column] = new ColumnBuilder(spec.outputs().get(column), batch.size());
      }
    }
    int[] selected = new int[batch.size()];
    int count = programs.run(batch.rows(), batch.starts(), computed, selected);
    if (count == 0) {
      selector.skip(batch);
      return;
    }
    List<Column> columns = new ArrayList<>(width);
    for (int column = 0; column < width; column++) {
      int source = spec.copied().get(column);
      Column values = source == CalcSpec.COMPUTED ? computed[column].build() : batch.column(source);
      if (count < batch.size()) {
        // A result may wait long for its reader, so it must not hold arrays made for all rows.
        values =
            values.gather(
                source == CalcSpec.COMPUTED ? RowArrays.range(0, count) : selected, count);
      }
      columns.add(values);
    }
    output.accept(selector.select(batch, selected, count, new Rows(count, columns)));
  }
}
