package io.sluice.connectors.intake;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.format.decode.DecodeRequest;
import io.sluice.connectors.format.decode.FieldFault;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.FieldSelection;
import io.sluice.core.batch.Rows;
import io.sluice.core.convert.FieldPath;
import io.sluice.core.convert.Times;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.time.TimeFormula;
import io.sluice.core.time.TimeValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds an event's start or end in the rows that a decoder makes for one request. */
public final class TimeField {
  private final String name;
  private final Times times;
  private final @Nullable TimeFormula formula;
  private final TimeFormula.@Nullable Evaluator evaluator;

  /** The columns that the formula takes. */
  private final List<Integer> inputs = new ArrayList<>();

  /** Where the time may be, if it is not computed. The first that has a value counts. */
  private final List<FieldPath> paths = new ArrayList<>();

  private final FieldSelection selection;

  public TimeField(TimedStream stream, DecodeRequest request, String name) {
    this.name = name;
    this.times = stream.binding().times();
    this.formula = stream.formulas().get(name);
    this.evaluator = formula == null ? null : formula.newEvaluator();
    List<Field> fields = stream.fields(request);
    if (formula != null) {
      locate(formula.inputs(), fields, request);
    } else if (stream.binding().isSchemaless()) {
      // A message may have the dots in the name of a top-level field.
      Stream.of(List.of(name), FieldPath.split(name))
          .distinct()
          .map(
              names ->
                  new FieldPath(
                      names, List.of(request.names().indexOf(names.get(0))), DataType.ANY))
          .forEach(paths::add);
    } else {
      paths.add(FieldPath.find(fields, name).orElseThrow());
    }
    this.selection =
        formula != null && !stream.binding().isSchemaless()
            ? formula.inputs().selection()
            : Stream.concat(inputs.stream().map(List::of), paths.stream().map(FieldPath::indexes))
                .map(FieldSelection::of)
                .reduce(FieldSelection.NONE, FieldSelection::union);
  }

  /** The rows with this field saying the given times, where the gate has moved them. */
  public Rows moveTo(Rows rows, long[] starts) {
    Rows moved = rows;
    for (FieldPath path : paths) {
      int index = path.indexes().get(0);
      Column values = timesOf(valuesAt(path, rows), path.type(), rows).movedTo(starts);
      moved = moved.with(index, path.write(rows.column(index), values, rows.size()));
    }
    return moved;
  }

  /**
   * Reads the time of each row, and notes why any has none.
   *
   * @param starts those of the events, from which an end may be computed
   */
  TimeValues read(
      Rows rows, List<FieldFault> faults, long[] starts, Map<Integer, String> unreadable) {
    for (FieldFault fault : faults) {
      if (selection.reads(fault.path())) {
        unreadable.putIfAbsent(fault.row(), fault.reason());
      }
    }
    TimeValues values;
    if (formula == null) {
      values = timesOf(firstValues(rows), paths.get(0).type(), rows);
    } else {
      Column computed =
          requireNonNull(evaluator)
              .evaluate(
                  new Rows(rows.size(), inputs.stream().map(rows::column).toList()),
                  starts,
                  (row, reason) ->
                      unreadable.putIfAbsent(
                          row, "The time " + name + " cannot be computed: " + reason));
      values = timesOf(computed, formula.type(), rows);
    }
    values.unreadable().forEach(unreadable::putIfAbsent);
    return values;
  }

  private void locate(TimeFormula.Inputs read, List<Field> fields, DecodeRequest request) {
    List<String> names = fields.stream().map(Field::name).toList();
    read.fields().forEach(field -> inputs.add(names.indexOf(field)));
    if (read.document()) {
      inputs.add(fields.size());
    }
    int firstMetadata = fields.size() + (request.document() ? 1 : 0);
    read.metadata().forEach(key -> inputs.add(firstMetadata + request.metadata().indexOf(key)));
  }

  private Column firstValues(Rows rows) {
    Column first = valuesAt(paths.get(0), rows);
    if (paths.size() == 1 || first.nulls() == null) {
      return first;
    }
    Column second = valuesAt(paths.get(1), rows);
    ColumnBuilder either = new ColumnBuilder(DataType.ANY, rows.size());
    for (int row = 0; row < rows.size(); row++) {
      either.copy(row, first.isNull(row) ? second : first, row);
    }
    return either.build();
  }

  private TimeValues timesOf(Column values, DataType type, Rows rows) {
    return new TimeValues(name, values, type, rows.size(), times);
  }

  private static Column valuesAt(FieldPath path, Rows rows) {
    return path.read(rows.column(path.indexes().get(0)), rows.size());
  }
}
