package io.sluice.planner.function;

import io.sluice.core.spi.DataType;

/** Stands as the partition of {@code prev}, for the events that the data window holds. */
public final class HeldEventsOperator extends VaryingOperator {
  public static final HeldEventsOperator INSTANCE = new HeldEventsOperator();

  private HeldEventsOperator() {
    super("HELD_EVENTS", returning(DataType.BOOLEAN));
  }
}
