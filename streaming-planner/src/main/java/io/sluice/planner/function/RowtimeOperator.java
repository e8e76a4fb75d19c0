package io.sluice.planner.function;

import io.sluice.core.spi.DataType;
import io.sluice.planner.types.SluiceTypeFactory;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlOperatorBinding;

/** The start of the current event. */
public final class RowtimeOperator extends VaryingOperator {
  public static final RowtimeOperator INSTANCE = new RowtimeOperator();

  private RowtimeOperator() {
    super("ROWTIME");
  }

  @Override
  public RelDataType inferReturnType(SqlOperatorBinding binding) {
    return SluiceTypeFactory.INSTANCE.toCalcite(DataType.DATETIME);
  }
}
