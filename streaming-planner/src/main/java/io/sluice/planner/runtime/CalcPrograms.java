package io.sluice.planner.runtime;

import com.google.common.primitives.Ints;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.ColumnStorage;
import io.sluice.core.batch.Rows;
import io.sluice.core.convert.JsonText;
import io.sluice.core.convert.Names;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The two compiled loops of a {@link CalcSpec}. */
final class CalcPrograms {
  private static final int MOST_TEXT_SHOWN = 1000;

  /** The column of the one row that Calcite gives a SELECT with no FROM. */
  private static final Field NO_FROM = new Field("ZERO", DataType.INTEGER);

  private final CalcSpec spec;
  private final List<Object> runValues;
  private final LongSupplier stampClock;
  private final Map<PerProgram, Object> objects = new HashMap<>();
  private final int[] read;
  private final RowProgram withNulls;
  private @Nullable RowProgram withoutNulls;
  private long rowsSeen;
  private boolean mayStopEarly;
  private int rowsDone;
  private long keptBytes;

  CalcPrograms(CalcSpec spec, List<Object> runValues) {
    this(spec, runValues, CalciteValues::now);
  }

  CalcPrograms(CalcSpec spec, List<Object> runValues, LongSupplier stampClock) {
    this.spec = spec;
    this.stampClock = stampClock;
    this.runValues = runValues;
    this.read = Ints.toArray(spec.read());
    this.withNulls = compile(spec.withNulls());
  }

  /** As {@link RowProgram#run}. A row that fails is reported and left out. */
  int run(
      Rows rows, long[] starts, ColumnBuilder[] outputs, int[] selected, OperatorContext context) {
    Column[] inputs = rows.columnArray();
    RowProgram program = programFor(inputs, rows.size());
    program.mayStopEarly = mayStopEarly;
    int count =
        program.run(
            inputs,
            starts,
            rows.size(),
            outputs,
            selected,
            (row, failure) ->
                context.rowError(
                    reason(failure), context.describe(starts, row, () -> describe(rows, row))));
    rowsDone = Math.min(program.rowsDone, rows.size());
    keptBytes = program.keptBytes();
    return count;
  }

  /** Lets a run end once its results are large. The caller goes on from {@link #rowsDone}. */
  void allowEarlyStops() {
    mayStopEarly = true;
  }

  /** How many rows the last run went through. */
  int rowsDone() {
    return rowsDone;
  }

  /** The most that the results of the last run can hold. */
  long keptBytes() {
    return keptBytes;
  }

  private RowProgram compile(ProgramSource source) {
    RowProgram program = source.compile(runValues, objects);
    program.stampClock = stampClock;
    for (int column = 0; column < spec.outputs().size(); column++) {
      program.keepsValues |=
          spec.sources().get(column) == CalcSpec.COMPUTED
              && ColumnStorage.of(spec.outputs().get(column)) == ColumnStorage.OBJECT;
    }
    return program;
  }

  /** The second loop is compiled only for a query that is busy enough to gain from it. */
  RowProgram programFor(Column[] inputs, int size) {
    rowsSeen += size;
    if (rowsSeen < Batch.PREFERRED_SIZE) {
      return withNulls;
    }
    for (int column : read) {
      if (inputs[column].nulls() != null) {
        return withNulls;
      }
    }
    if (withoutNulls == null) {
      withoutNulls = compile(spec.withoutNulls());
    }
    return withoutNulls;
  }

  static String reason(RuntimeException failure) {
    String message = failure.getMessage();
    if (message == null) {
      return "an argument is outside what its function takes";
    }
    // Calcite's JSON functions quote their internal state.
    return shortened(message)
        .replaceFirst("(?s)'JsonPathContext\\{.*", "the text is not JSON, or lacks that path");
  }

  private String describe(Rows rows, int row) {
    List<Field> fields = new ArrayList<>();
    List<@Nullable Object> values = new ArrayList<>();
    for (int column = 0; column < spec.inputs().size(); column++) {
      Field field = spec.inputs().get(column);
      Object value = rows.column(column).box(row, field.type());
      if (Names.isIfSent(field.name())) {
        Field key = new Field(Names.keyOf(field.name()), field.type());
        if (value instanceof List<?> sent && !spec.inputs().contains(key)) {
          fields.add(key);
          values.add(sent.get(0));
        }
      } else if (!field.equals(CalcSpec.GROUPING_SET) && !field.equals(NO_FROM)) {
        fields.add(field);
        values.add(value);
      }
    }
    return shortened(JsonText.of(values, DataType.struct(fields)));
  }

  static String shortened(String text) {
    return text.length() > MOST_TEXT_SHOWN ? text.substring(0, MOST_TEXT_SHOWN) + "..." : text;
  }
}
