package io.sluice.planner.function;

import io.sluice.core.spi.DataType;

/** The start or end of the window that a row is in; see {@link WindowDefinition}. */
public final class WindowBound extends VaryingOperator {
  private final boolean end;

  WindowBound(int window, boolean end) {
    super((end ? "WINDOW_END#" : "WINDOW_START#") + window, returning(DataType.DATETIME));
    this.end = end;
  }

  public boolean isEnd() {
    return end;
  }
}
