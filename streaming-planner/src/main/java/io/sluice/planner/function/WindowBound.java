package io.sluice.planner.function;

import io.sluice.core.spi.DataType;
import io.sluice.planner.types.SluiceTypeFactory;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlOperatorBinding;

/** The start or end of the window that a row is in; see {@link WindowDefinition}. */
public final class WindowBound extends VaryingOperator {
  private final boolean end;

  WindowBound(int window, boolean end) {
    super((end ? "WINDOW_END#" : "WINDOW_START#") + window);
    this.end = end;
  }

  public boolean isEnd() {
    return end;
  }

  @Override
  public RelDataType inferReturnType(SqlOperatorBinding binding) {
    return SluiceTypeFactory.INSTANCE.toCalcite(DataType.DATETIME);
  }
}
