package io.sluice.planner.analysis;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.function.ConstantOperator;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.statement.SqlText;
import java.util.List;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** What stands in for each {@code ?} of a query. */
public final class Parameters {
  /** Leaves them open, for Calcite to tell their types. */
  static final Parameters OPEN = new Parameters(null);

  private final @Nullable List<Constant> values;

  private Parameters(@Nullable List<Constant> values) {
    this.values = values;
  }

  /** Each is planned as the constant that it is bound to, and keeps that value's type. */
  public static Parameters of(List<Constant> values) {
    return new Parameters(values);
  }

  SqlNode bind(SqlDynamicParam parameter) {
    SqlParserPos position = parameter.getParserPosition();
    if (values == null) {
      return parameter.clone(position);
    }
    Constant constant = values.get(parameter.getIndex());
    if (constant.value() == null && constant.type().kind() != TypeKind.ANY) {
      return SqlLiteral.createNull(position);
    }
    // As a literal, text is read as whatever it is compared with, a time for instance.
    return constant.value() instanceof String text
        ? SqlLiteral.createCharString(text, position)
        : new ConstantOperator(parameter.getIndex(), constant).createCall(position);
  }

  /** The count of a LIMIT or OFFSET, which must be a literal by the time Calcite sees it. */
  @Nullable SqlNode bindCount(@Nullable SqlNode count) {
    if (!(count instanceof SqlDynamicParam parameter)) {
      return count;
    }
    if (values == null
        || values.get(parameter.getIndex()).equals(new Constant(DataType.ANY, null))) {
      return parameter.clone(count.getParserPosition());
    }
    if (values.get(parameter.getIndex()).value() instanceof Long number && number >= 0) {
      return SqlLiteral.createExactNumeric(number.toString(), count.getParserPosition());
    }
    throw SqlText.error(
        ErrorCode.INVALID_PARAMETER,
        count.getParserPosition(),
        "this parameter counts rows, so it must be a whole number from 0 up");
  }
}
