package io.sluice.planner.runtime;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.DataType;
import io.sluice.core.time.TimeFormula;
import java.util.List;
import java.util.function.BiConsumer;

/** A stream's computed time, as the one output of a compiled loop. */
public record CalcTimeFormula(@Override TimeFormula.Inputs inputs, CalcSpec calc)
    implements TimeFormula {
  @Override
  public DataType type() {
    return calc.outputs().get(0);
  }

  @Override
  public Evaluator newEvaluator() {
    int copied = calc.copied().get(0);
    if (copied != CalcSpec.COMPUTED) {
      return (rows, starts, failures) -> rows.column(copied);
    }
    CalcPrograms programs = new CalcPrograms(calc, List.of());
    return (rows, starts, failures) -> evaluate(programs, rows, starts, failures);
  }

  @Override
  public boolean computesAs(TimeFormula other) {
    return other instanceof CalcTimeFormula formula
        && calc.inputs().equals(formula.calc.inputs())
        && calc.derivations().equals(formula.calc.derivations());
  }

  private Column evaluate(
      CalcPrograms programs, Rows rows, long[] starts, BiConsumer<Integer, String> failures) {
    int size = rows.size();
    Column[] columns = rows.columnArray();
    ColumnBuilder[] outputs = {new ColumnBuilder(type(), size)};
    int[] selected = new int[size];
    int count =
        programs
            .programFor(columns, size)
            .run(
                columns,
                starts,
                size,
                outputs,
                selected,
                (row, failure) -> failures.accept(row, CalcPrograms.reason(failure)));
    int source = calc.sources().get(0);
    Column values =
        source == CalcSpec.COMPUTED ? outputs[0].build() : columns[source].gather(selected, count);
    if (count == size) {
      return values;
    }
    ColumnBuilder spread = new ColumnBuilder(type(), size);
    for (int row = 0, next = 0; row < size; row++) {
      if (next < count && selected[next] == row) {
        spread.copy(row, values, next++);
      } else {
        spread.setNull(row);
      }
    }
    return spread.build();
  }
}
