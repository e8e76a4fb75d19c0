package io.sluice.planner.function;

import io.sluice.core.spi.DataType;
import java.util.List;

/**
 * The WHERE of a SELECT that stands for the changes of an IRSTREAM in its FROM, and whose first
 * column stands for {@code _op}. That IRSTREAM has the rules of an outermost SELECT.
 */
public final class ChangesOperator extends VaryingOperator {
  private final boolean aggregates;
  private final boolean distinctUpdates;

  public ChangesOperator(boolean aggregates, boolean distinctUpdates) {
    super("CHANGES" + List.of(aggregates, distinctUpdates), returning(DataType.BOOLEAN));
    this.aggregates = aggregates;
    this.distinctUpdates = distinctUpdates;
  }

  public boolean aggregates() {
    return aggregates;
  }

  public boolean distinctUpdates() {
    return distinctUpdates;
  }
}
