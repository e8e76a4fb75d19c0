package io.sluice.planner.codegen;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.function.ConstantOperator;
import io.sluice.planner.function.Placeholders;
import io.sluice.planner.runtime.CalcSpec;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlOperator;
import org.jspecify.annotations.Nullable;

/** Computes expressions that read no column, with the same code that a query would run. */
public final class ConstantEvaluator implements OperatorContext, Receiver {
  private final List<DataType> types;
  private final List<@Nullable Object> values = new ArrayList<>();

  private ConstantEvaluator(List<DataType> types) {
    this.types = types;
  }

  /** Whether the expression has the same value for every row at every time. */
  public static boolean isConstant(RexNode expression) {
    if (!(expression instanceof RexCall call)) {
      return expression instanceof RexLiteral;
    }
    SqlOperator operator = call.getOperator();
    boolean constant = operator.isDeterministic() && !operator.isDynamicFunction();
    // From the right, as a long chain of operators is deep on its left.
    for (int index = call.operandCount() - 1; constant && index >= 0; index--) {
      constant = isConstant(call.getOperands().get(index));
    }
    return constant;
  }

  public static Constant evaluate(RexNode expression) {
    DataType type = SluiceTypeFactory.toSluice(expression.getType());
    if (expression instanceof RexLiteral literal && type.kind() != TypeKind.ANY) {
      return new Constant(type, Literals.value(literal));
    }
    RexNode pinned = Placeholders.pin(expression);
    if (pinned instanceof RexCall call && call.getOperator() instanceof ConstantOperator bound) {
      return bound.constant();
    }
    CalcSpec program = CalcCompiler.compileConstant(pinned);
    return new Constant(type, evaluate(program, List.of()).get(0));
  }

  /** The outputs for one row of inputs. */
  static List<@Nullable Object> evaluate(CalcSpec program, List<@Nullable Object> inputs) {
    ConstantEvaluator result = new ConstantEvaluator(program.outputs());
    if (program.onlyCopies()) {
      program.copied().forEach(input -> result.values.add(inputs.get(input)));
    } else {
      program
          .create(result, result)
          .input(0)
          .accept(new Batch(Rows.of(program.inputs(), List.of(inputs)), new long[1]));
    }
    return result.values;
  }

  @Override
  public void accept(Batch batch) {
    types.forEach(type -> values.add(batch.column(values.size()).box(0, type)));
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
