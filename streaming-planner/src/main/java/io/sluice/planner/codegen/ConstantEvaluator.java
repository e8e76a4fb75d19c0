package io.sluice.planner.codegen;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.List;
import java.util.function.Supplier;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlOperator;
import org.jspecify.annotations.Nullable;

/** Computes expressions that read no column, with the same code that a query would run. */
public final class ConstantEvaluator implements OperatorContext, Receiver {
  private final DataType type;
  private @Nullable Object value;

  private ConstantEvaluator(DataType type) {
    this.type = type;
  }

  /** Whether the expression has the same value for every row at every time. */
  public static boolean isConstant(RexNode expression) {
    if (!(expression instanceof RexCall call)) {
      return expression instanceof RexLiteral;
    }
    SqlOperator operator = call.getOperator();
    return operator.isDeterministic()
        && !operator.isDynamicFunction()
        && call.getOperands().stream().allMatch(ConstantEvaluator::isConstant);
  }

  public static Constant evaluate(RexNode expression) {
    ConstantEvaluator result =
        new ConstantEvaluator(SluiceTypeFactory.toSluice(expression.getType()));
    if (expression instanceof RexLiteral literal && result.type.kind() != TypeKind.ANY) {
      return new Constant(result.type, Literals.value(literal));
    }
    CalcCompiler.compile(List.of(), List.of(), List.of(expression))
        .create(result, result)
        .input(0)
        .accept(new Batch(new Rows(1, List.of()), new long[1]));
    return new Constant(result.type, result.value);
  }

  @Override
  public void accept(Batch batch) {
    value = batch.column(0).box(0, type);
  }

  @Override
  public void rowError(String reason, Supplier<String> row) {
    throw new SluiceException(
        ErrorCode.INVALID_VALUE, "An expression cannot be computed: " + reason);
  }

  @Override
  public void advance(long cti) {}

  @Override
  public void finish() {}

  @Override
  public void checkAlive() {}

  @Override
  public long maxWindowsPerEvent() {
    return 0;
  }
}
