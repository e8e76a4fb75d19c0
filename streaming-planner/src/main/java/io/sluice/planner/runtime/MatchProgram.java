package io.sluice.planner.runtime;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.pattern.Program;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A compiled filter and projection, for a pattern's operator to run on rows of its own choosing.
 */
public record MatchProgram(CalcSpec calc) implements Program {
  /** A pattern reads times as columns. */
  private static final long[] NO_STARTS = {};

  @Override
  public Loop load() {
    return new Loaded(calc);
  }

  private static final class Loaded implements Loop, RowProgram.Failures {
    private final CalcSpec calc;
    private final CalcPrograms programs;
    private @Nullable Failures failures;

    Loaded(CalcSpec calc) {
      this.calc = calc;
      programs = new CalcPrograms(calc, List.of());
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public int run(
        Column[] inputs, int size, ColumnBuilder[] outputs, int[] selected, Failures failures) {
      // A pattern calls this for single rows, where even the collector's note of a store counts.
      if (this.failures != failures) {
        this.failures = failures;
      }
      int count =
          programs.programFor(inputs, size).run(inputs, NO_STARTS, size, outputs, selected, this);
      for (int column = 0; column < outputs.length; column++) {
        int source = calc.sources().get(column);
        if (source != CalcSpec.COMPUTED) {
          for (int row = 0; row < count; row++) {
            outputs[column].copy(row, inputs[source], selected[row]);
          }
        }
      }
      return count;
    }

    @Override
    public void add(int row, RuntimeException failure) {
      requireNonNull(failures)
          .add(
              row,
              CalcPrograms.shortened(
                  Objects.requireNonNullElse(
                      failure.getMessage(), failure.getClass().getSimpleName())));
    }
  }
}
