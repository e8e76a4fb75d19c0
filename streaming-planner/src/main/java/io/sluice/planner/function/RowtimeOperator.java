package io.sluice.planner.function;

import io.sluice.core.spi.DataType;

/** The start of the current event. */
public final class RowtimeOperator extends VaryingOperator {
  public static final RowtimeOperator INSTANCE = new RowtimeOperator();

  private RowtimeOperator() {
    super("ROWTIME", returning(DataType.DATETIME));
  }
}
