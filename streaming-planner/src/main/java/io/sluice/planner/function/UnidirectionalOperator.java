package io.sluice.planner.function;

import io.sluice.core.spi.DataType;

/** In a join's condition, says that only the events of one side give rows. */
public final class UnidirectionalOperator extends VaryingOperator {
  private final boolean leftDrives;

  public UnidirectionalOperator(boolean leftDrives) {
    super("UNIDIRECTIONAL " + (leftDrives ? "LEFT" : "RIGHT"), returning(DataType.BOOLEAN));
    this.leftDrives = leftDrives;
  }

  public boolean leftDrives() {
    return leftDrives;
  }
}
