package io.sluice.planner.codegen;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import io.sluice.core.temporal.TemporalFilterSpec;
import io.sluice.planner.function.ClockOperator;
import io.sluice.planner.runtime.CalcSpec;
import io.sluice.planner.runtime.CompiledClockCondition;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** Makes the temporal filter for tests that read the time. */
public final class ClockCompiler {
  private ClockCompiler() {}

  /** The expressions read the time as the column that follows the inputs. */
  public static TemporalFilterSpec compile(
      List<Field> inputs,
      boolean changing,
      @Nullable Integer eventTime,
      List<RexNode> conditions,
      List<RexNode> flags) {
    List<Field> read = TemporalFilterSpec.withTime(inputs);
    List<RexNode> tests = Stream.concat(conditions.stream(), flags.stream()).toList();
    CalcSpec calc = CalcCompiler.compile(read, conditions, flags);
    ExpressionText text = new ExpressionText(read);
    return new TemporalFilterSpec(
        inputs,
        changing,
        eventTime,
        new CompiledClockCondition(calc, ClockThresholds.of(read, tests)),
        flags.stream().map(flag -> new Field(text.of(flag), DataType.BOOLEAN)).toList(),
        Derivations.of(tests),
        (flags.isEmpty() ? "Keep true: " : "Keep computed: ") + text.of(tests, ", "));
  }

  /** Throws for what would go stale in a loop, which computes each row once. */
  static void requireOnlyStamps(
      List<Field> inputs, List<RexNode> conditions, List<RexNode> outputs) {
    if (conditions.stream().anyMatch(ClockOperator::isIn)) {
      throw ClockOperator.refusal(
          "in a pattern or in the ON of an outer join",
          "write the condition in a WHERE that comes after it");
    }
    for (RexNode output : outputs) {
      if (ClockOperator.isIn(output) && !ClockOperator.isStamp(output)) {
        List<Integer> read = RelOptUtil.InputFinder.bits(output).toList();
        throw ClockOperator.refusal(
            "in a value that is computed from it and "
                + (read.isEmpty() ? "the row's time" : Keys.names(inputs, read))
                + ", as that may change at every moment",
            "keep those columns in the view, and compute the value in the SELECT or plain view that"
                + " reads it. For when a row entered, select NOW() by itself");
      }
    }
  }
}
