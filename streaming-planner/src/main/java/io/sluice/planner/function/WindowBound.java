package io.sluice.planner.function;

import io.sluice.core.spi.DataType;
import io.sluice.planner.types.SluiceTypeFactory;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlOperatorBinding;

/**
 * The start or end of the window that an event is in. Every spelling of a window is rewritten to
 * calls of these, so Calcite treats the bounds as plain columns and the translator meets one form.
 */
public final class WindowBound extends ResolvedOperator {
  private final WindowDefinition window;
  private final boolean end;

  public WindowBound(WindowDefinition window, boolean end) {
    super((end ? "WINDOW_END#" : "WINDOW_START#") + window.id());
    this.window = window;
    this.end = end;
  }

  public WindowDefinition window() {
    return window;
  }

  public boolean isEnd() {
    return end;
  }

  @Override
  public RelDataType inferReturnType(SqlOperatorBinding binding) {
    return SluiceTypeFactory.INSTANCE.toCalcite(DataType.DATETIME);
  }
}
