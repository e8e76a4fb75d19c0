package io.sluice.planner.function;

import io.sluice.core.spi.DataType;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.types.SluiceTypeFactory;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * DATE_BIN. Its operands are the time, the stride as a literal of milliseconds or an interval of
 * months, and the origin.
 */
public final class DateBinOperator extends ResolvedOperator {
  public static final String NAME = "DATE_BIN";
  public static final DateBinOperator INSTANCE = new DateBinOperator();

  private DateBinOperator() {
    super(NAME);
  }

  public static boolean isInMonths(RexCall bin) {
    return SqlTypeUtil.isInterval(bin.getOperands().get(1).getType());
  }

  /** Whether it is a time, a date, ISO text or epoch milliseconds. */
  static boolean mayBeInstant(RelDataType type) {
    return SqlTypeUtil.isTimestamp(type)
        || SqlTypeUtil.isDate(type)
        || SqlTypeUtil.isCharacter(type)
        || SqlTypeUtil.isIntType(type);
  }

  @Override
  public RelDataType inferReturnType(SqlOperatorBinding binding) {
    if (binding instanceof SqlCallBinding call
        && !(mayBeInstant(binding.getOperandType(0)) && mayBeInstant(binding.getOperandType(2)))) {
      throw SqlText.invalid(
          call.getCall().getParserPosition(), "the time and the origin of DATE_BIN must be times");
    }
    return SluiceTypeFactory.INSTANCE.toCalcite(DataType.DATETIME);
  }
}
