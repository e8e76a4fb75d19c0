package io.sluice.planner.function;

import io.sluice.core.spi.DataType;

/**
 * The instant by which a window places a row, given the window's time column. It is never computed.
 */
public final class EventTimeOperator extends VaryingOperator {
  public static final EventTimeOperator INSTANCE = new EventTimeOperator();

  private EventTimeOperator() {
    super("EVENT_TIME", returning(DataType.DATETIME));
  }
}
