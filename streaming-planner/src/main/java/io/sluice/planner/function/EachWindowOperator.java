package io.sluice.planner.function;

import io.sluice.core.spi.DataType;

/** Stands around a window's end as the first key of an order that sorts each window by itself. */
public final class EachWindowOperator extends ResolvedOperator {
  public static final EachWindowOperator INSTANCE = new EachWindowOperator();

  private EachWindowOperator() {
    super("EACH_WINDOW", returning(DataType.DATETIME));
  }
}
