package io.sluice.planner.function;

import io.sluice.core.spi.DataType;
import io.sluice.planner.types.SluiceTypeFactory;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/** An operator that the analyser puts into the tree itself, so that no name can reach it. */
abstract class ResolvedOperator extends SqlFunction {
  /** For an operator that overrides {@link #inferReturnType}. */
  ResolvedOperator(String identity) {
    this(identity, null);
  }

  /** Calls are equal when their operands and these names are, ignoring case. */
  ResolvedOperator(String identity, @Nullable SqlReturnTypeInference type) {
    super(
        identity,
        SqlKind.OTHER_FUNCTION,
        type,
        null,
        OperandTypes.VARIADIC,
        SqlFunctionCategory.SYSTEM);
  }

  static SqlReturnTypeInference returning(DataType type) {
    return binding -> SluiceTypeFactory.INSTANCE.toCalcite(type);
  }

  @Override
  public final RelDataType deriveType(
      SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
    return typeOf(validator, scope, call);
  }

  /** Types a call without looking its operator up by name again. */
  static RelDataType typeOf(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
    call.getOperandList().forEach(operand -> validator.deriveType(scope, operand));
    RelDataType type =
        call.getOperator().inferReturnType(new SqlCallBinding(validator, scope, call));
    validator.setValidatedNodeType(call, type);
    return type;
  }
}
