package io.sluice.planner.runtime;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.Rows;
import io.sluice.core.convert.JsonText;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The two compiled loops of a {@link CalcSpec}. A row that fails is reported and left out. */
final class CalcPrograms {
  private static final int MOST_TEXT_SHOWN = 1000;

  private final CalcSpec spec;
  private final OperatorContext context;
  private final RowProgram withNulls;
  private @Nullable RowProgram withoutNulls;
  private long rowsSeen;

  CalcPrograms(CalcSpec spec, OperatorContext context) {
    this.spec = spec;
    this.context = context;
    this.withNulls = spec.withNulls().compile();
  }

  /** As {@link RowProgram#run}. */
  int run(Rows rows, long[] starts, ColumnBuilder[] outputs, int[] selected) {
    return programFor(rows)
        .run(
            rows.columns().toArray(new Column[0]),
            starts,
            rows.size(),
            outputs,
            selected,
            (row, failure) -> context.rowError(reason(failure), () -> describe(rows, row)));
  }

  /** The second loop is compiled only for a query that is busy enough to gain from it. */
  private RowProgram programFor(Rows rows) {
    rowsSeen += rows.size();
    if (rowsSeen < Batch.PREFERRED_SIZE) {
      return withNulls;
    }
    for (int column : spec.read()) {
      if (rows.column(column).nulls() != null) {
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
    if (message == null) {
      return "an argument is outside what its function takes";
    }
    // Calcite's JSON functions quote their internal state.
    return message.replaceFirst(
        "(?s)'JsonPathContext\\{.*", "the text is not JSON, or lacks that path");
  }

  private String describe(Rows rows, int row) {
    List<Field> fields = new ArrayList<>();
    List<@Nullable Object> values = new ArrayList<>();
    for (int column = 0; column < spec.inputs().size(); column++) {
      Field field = spec.inputs().get(column);
      if (!field.equals(CalcSpec.GROUPING_SET)) {
        fields.add(field);
        values.add(rows.column(column).box(row, field.type()));
      }
    }
    String text = JsonText.of(values, DataType.struct(fields));
    return text.length() > MOST_TEXT_SHOWN ? text.substring(0, MOST_TEXT_SHOWN) + "..." : text;
  }
}
