package io.sluice.planner.fragment;

import com.google.common.primitives.Ints;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.planner.runtime.CalciteValues;
import io.sluice.planner.runtime.RowProgram;
import java.io.Serializable;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;

/** Filters and computes one row at a time with the fragments among a program's constants. */
public final class FragmentedRows {
  /**
   * The program's last constant.
   *
   * @param columns for each of the {@code values}, the output that it is
   */
  public record Spec(List<Integer> conditions, List<Integer> values, List<Integer> columns)
      implements Serializable {}

  private final CurrentRow current;
  private final Fragment[] conditions;
  private final Fragment[] values;
  private final int[] columns;

  public FragmentedRows(RowProgram program, LongSupplier stampClock, Object[] given) {
    current = new CurrentRow(program, stampClock);
    Object[] constants = given.clone();
    for (int index = 0; index < constants.length; index++) {
      if (constants[index] instanceof FragmentSpec fragment) {
        constants[index] = fragment.load(constants);
      }
    }
    Spec spec = (Spec) constants[constants.length - 1];
    conditions = Fragment.among(constants, spec.conditions);
    values = Fragment.among(constants, spec.values);
    columns = Ints.toArray(spec.columns);
  }

  /** Whether the row passes, in which case it is written to that place of the outputs. */
  public boolean compute(
      Column[] inputs, long[] starts, int row, ColumnBuilder[] outputs, int place) {
    current.inputs = inputs;
    current.starts = starts;
    current.number = row;
    current.seed = ThreadLocalRandom.current().nextLong();
    current.serial++;
    for (Fragment condition : conditions) {
      if (!(condition.valueAt(current) instanceof Boolean passes && passes)) {
        return false;
      }
    }
    for (int index = 0; index < values.length; index++) {
      CalciteValues.write(outputs[columns[index]], place, values[index].valueAt(current));
    }
    return true;
  }

  /** An idle query must not hold its last batch. */
  public void endBatch() {
    current.inputs = new Column[0];
    current.starts = new long[0];
  }
}
