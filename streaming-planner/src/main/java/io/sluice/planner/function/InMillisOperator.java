package io.sluice.planner.function;

import io.sluice.core.spi.DataType;

/** True, but a row error for a time that shows another unit than the milliseconds a plan counts. */
public final class InMillisOperator extends ResolvedOperator {
  public static final InMillisOperator INSTANCE = new InMillisOperator();

  private InMillisOperator() {
    super("IN_MILLIS", returning(DataType.BOOLEAN));
  }
}
