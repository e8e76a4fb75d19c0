package io.sluice.planner.runtime;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.SingleInputOperator;
import io.sluice.core.spi.DataType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs a {@link CalcSpec}. A row that fails is reported and left out. */
final class CalcOperator extends SingleInputOperator {
  private static final int MOST_TEXT_SHOWN = 1000;

  private final CalcSpec spec;
  private final OperatorContext context;
  private final RowProgram withNulls;
  private @Nullable RowProgram withoutNulls;
  private long rowsSeen;

  CalcOperator(CalcSpec spec, OperatorContext context, Receiver output) {
    super(output);
    this.spec = spec;
    this.context = context;
    this.withNulls = spec.withNulls().compile();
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
    int count =
        programFor(batch)
            .run(
                batch.rows().columns().toArray(new Column[0]),
                batch.starts(),
                batch.size(),
                computed,
                selected,
                (row, failure) -> context.rowError(reason(failure), () -> describe(batch, row)));
    if (count == 0) {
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
    output.accept(batch.select(selected, count, new Rows(count, columns)));
  }

  /** The second loop is compiled only for a query that is busy enough to gain from it. */
  private RowProgram programFor(Batch batch) {
    rowsSeen += batch.size();
    if (rowsSeen < Batch.PREFERRED_SIZE) {
      return withNulls;
    }
    for (int column : spec.read()) {
      if (batch.column(column).nulls() != null) {
        return withNulls;
      }
    }
    if (withoutNulls == null) {
      withoutNulls = spec.withoutNulls().compile();
    }
    return withoutNulls;
  }

  private static String reason(RuntimeException failure) {
    String message = failure.getMessage();
    return message == null ? failure.getClass().getSimpleName() : message;
  }

  private String describe(Batch batch, int row) {
    String text = JsonText.of(batch.rows().box(row, spec.inputs()), DataType.struct(spec.inputs()));
    return text.length() > MOST_TEXT_SHOWN ? text.substring(0, MOST_TEXT_SHOWN) + "..." : text;
  }
}
