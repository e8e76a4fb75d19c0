package io.sluice.planner.function;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ScalarFunction;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** A call of a user's scalar function. */
public final class PluginOperator extends ResolvedOperator {
  private final ScalarFunction function;

  PluginOperator(ScalarFunction function) {
    super(function.name());
    this.function = function;
  }

  public ScalarFunction function() {
    return function;
  }

  @Override
  public RelDataType inferReturnType(SqlOperatorBinding binding) {
    if (binding instanceof SqlCallBinding call && !fits(call)) {
      throw SqlText.invalid(
          call.getCall().getParserPosition(),
          function.name() + " takes the arguments " + function.parameterTypes());
    }
    return SluiceTypeFactory.INSTANCE.toCalcite(function.resultType());
  }

  private boolean fits(SqlCallBinding call) {
    List<DataType> parameters = function.parameterTypes();
    return call.getOperandCount() == parameters.size()
        && IntStream.range(0, parameters.size())
            .allMatch(
                i ->
                    SqlTypeUtil.canCastFrom(
                        SluiceTypeFactory.INSTANCE.toCalcite(parameters.get(i)),
                        call.getOperandType(i),
                        false));
  }
}
