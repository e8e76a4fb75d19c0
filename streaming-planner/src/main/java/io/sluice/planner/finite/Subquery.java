package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;

/**
 * How a subquery is asked for each row of an input.
 *
 * @param arguments the input's columns that it reads, as the one row of its binding
 * @param guard the column that is true where its answer is wanted, or {@link #ALWAYS}
 * @param repeatable whether it reads no other binding, so that an answer holds for the whole run
 */
public record Subquery(
    int binding, List<Field> input, List<Integer> arguments, int guard, boolean repeatable)
    implements Serializable {
  public static final int ALWAYS = -1;

  boolean isWanted(Batch batch, int row) {
    return guard == ALWAYS || Objects.equals(batch.column(guard).box(row, DataType.BOOLEAN), true);
  }

  String explain() {
    return arguments.isEmpty() ? "once" : "for each " + Keys.names(input, arguments);
  }
}
