package io.sluice.planner.function;

import io.sluice.core.spi.DataType;
import io.sluice.planner.types.DeclaredTypeSpec;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.EnumSet;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * Marks a place that needs a value of some type. An ANY value is converted there, so that Calcite
 * checks and types the expression around it as usual; any other is left as it is.
 */
public final class UseOperator extends ResolvedOperator {
  private final DataType wanted;

  private UseOperator(DataType wanted) {
    super("AS_" + wanted.kind());
    this.wanted = wanted;
  }

  /** Leaves alone what is a condition whatever its operands are. */
  public static SqlNode condition(SqlNode value) {
    boolean mayBeAny =
        value instanceof SqlIdentifier
            || value.isA(
                EnumSet.of(SqlKind.ITEM, SqlKind.CASE, SqlKind.COALESCE, SqlKind.OTHER_FUNCTION));
    return mayBeAny ? argument(value, DataType.BOOLEAN) : value;
  }

  /**
   * A NULL gets the type. Other literals and parameters are left alone, for Calcite to infer
   * theirs.
   */
  public static SqlNode argument(SqlNode value, DataType wanted) {
    SqlParserPos position = value.getParserPosition();
    if (SqlUtil.isNullLiteral(value, false)) {
      return SqlStdOperatorTable.CAST.createCall(
          position, value, new SqlDataTypeSpec(new DeclaredTypeSpec(wanted, position), position));
    }
    return value instanceof SqlIdentifier || value instanceof SqlCall
        ? new UseOperator(wanted).createCall(value.getParserPosition(), value)
        : value;
  }

  @Override
  public RelDataType inferReturnType(SqlOperatorBinding binding) {
    RelDataType type = binding.getOperandType(0);
    if (SluiceTypeFactory.isAny(type)) {
      return SluiceTypeFactory.INSTANCE.toCalcite(wanted);
    }
    return type;
  }
}
