package io.sluice.planner.codegen;

import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.function.Placeholders;
import io.sluice.planner.function.Placeholders.Argument;
import io.sluice.planner.function.Placeholders.Placeholder;
import io.sluice.planner.runtime.CalcSpec;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.jspecify.annotations.Nullable;

/** Computes the {@link OperatorContext#runValues} of a plan from one run's arguments. */
public final class RunValueProgram {
  /** For each input of the program, the index of its argument. */
  private final List<Integer> read = new ArrayList<>();

  private final CalcSpec program;

  public RunValueProgram(Placeholders placeholders) {
    List<Field> inputs = new ArrayList<>();
    RexShuttle asInputs =
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            if (!(call.getOperator() instanceof Placeholder placeholder)) {
              return super.visitCall(call);
            }
            read.add(placeholder.index());
            inputs.add(
                new Field(placeholder.getName(), SluiceTypeFactory.toSluice(call.getType())));
            return new RexInputRef(inputs.size() - 1, call.getType());
          }
        };
    List<RexNode> formulas = asInputs.apply(placeholders.formulas());
    program = CalcCompiler.compile(inputs, List.of(), formulas);
  }

  /** Nothing if one is NULL or fails: a plan is compiled for neither. */
  public Optional<List<Object>> compute(IntFunction<Argument> arguments) {
    List<@Nullable Object> values = new ArrayList<>(read.size());
    read.forEach(index -> values.add(arguments.apply(index).value()));
    try {
      List<@Nullable Object> results = ConstantEvaluator.evaluate(program, values);
      return results.contains(null) ? Optional.empty() : Optional.of(List.copyOf(results));
    } catch (SluiceException e) {
      return Optional.empty();
    }
  }
}
