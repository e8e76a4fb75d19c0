package io.sluice.planner.function;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.EnumSet;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Marks a place that needs an ARRAY or a BOOLEAN, so that an ANY value may stand there too. */
public final class UseOperator extends ResolvedOperator {
  private final DataType ifAny;
  private final SqlParserPos position;

  private UseOperator(DataType ifAny, SqlParserPos position) {
    super("AS_" + ifAny.kind());
    this.ifAny = ifAny;
    this.position = position;
  }

  public static SqlNode array(SqlNode value) {
    return new UseOperator(DataType.array(DataType.ANY), value.getParserPosition())
        .createCall(value.getParserPosition(), value);
  }

  /** Leaves alone what is a condition whatever its operands are. */
  public static SqlNode condition(SqlNode value) {
    boolean mayBeAny =
        value instanceof SqlIdentifier
            || value.isA(
                EnumSet.of(SqlKind.ITEM, SqlKind.CASE, SqlKind.COALESCE, SqlKind.OTHER_FUNCTION));
    return mayBeAny
        ? new UseOperator(DataType.BOOLEAN, value.getParserPosition())
            .createCall(value.getParserPosition(), value)
        : value;
  }

  @Override
  public RelDataType inferReturnType(SqlOperatorBinding binding) {
    DataType type = SluiceTypeFactory.toSluice(binding.getOperandType(0));
    if (type.kind() != TypeKind.ANY && type.kind() != ifAny.kind()) {
      throw SqlText.error(
          ErrorCode.INVALID_QUERY,
          position,
          "this must be of type " + ifAny.kind() + ", but is " + type);
    }
    return SluiceTypeFactory.INSTANCE.toCalcite(type.kind() == TypeKind.ANY ? ifAny : type);
  }
}
