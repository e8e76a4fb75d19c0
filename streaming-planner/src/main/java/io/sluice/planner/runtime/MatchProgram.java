package io.sluice.planner.runtime;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.pattern.Program;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A compiled filter and projection, for a pattern's operator to run on rows of its own choosing.
 */
public record MatchProgram(CalcSpec calc) implements Program {
  /** Only a query that gets batches of this size gains from compiling the second loop. */
  private static final int BUSY_BATCH = 256;

  /** A pattern reads times as columns. */
  private static final long[] NO_STARTS = {};

  @Override
  public Loop load() {
    return new Loaded(calc);
  }

  private static final class Loaded implements Loop {
    private final CalcSpec calc;
    private final RowProgram withNulls;
    private @Nullable RowProgram withoutNulls;

    Loaded(CalcSpec calc) {
      this.calc = calc;
      withNulls = calc.withNulls().compile();
    }

    @Override
    public int run(
        Column[] inputs, int size, ColumnBuilder[] outputs, int[] selected, Failures failures) {
      int count =
          programFor(inputs, size)
              .run(
                  inputs,
                  NO_STARTS,
                  size,
                  outputs,
                  selected,
                  (row, failure) ->
                      failures.add(
                          row,
                          Objects.requireNonNullElse(
                              failure.getMessage(), failure.getClass().getSimpleName())));
      for (int column = 0; column < outputs.length; column++) {
        int source = calc.copied().get(column);
        if (source != CalcSpec.COMPUTED) {
          for (int row = 0; row < count; row++) {
            outputs[column].copy(row, inputs[source], selected[row]);
          }
        }
      }
      return count;
    }

    private RowProgram programFor(Column[] inputs, int size) {
      if (size < BUSY_BATCH || Arrays.stream(inputs).anyMatch(input -> input.nulls() != null)) {
        return withNulls;
      }
      if (withoutNulls == null) {
        withoutNulls = calc.withoutNulls().compile();
      }
      return withoutNulls;
    }
  }
}
