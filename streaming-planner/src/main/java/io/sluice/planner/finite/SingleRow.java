package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.plan.CalcStep;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.runtime.CalcSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Runs the plan of a SELECT with no FROM and no subquery on the caller's thread, as it needs no
 * snapshot and holds no state. A row error is thrown.
 */
public final class SingleRow implements OperatorContext {
  private final List<Object> runValues;

  private SingleRow(List<Object> runValues) {
    this.runValues = runValues;
  }

  /** Whether the plan is such. */
  public static boolean isGivenBy(PlanNode node) {
    return node instanceof PlanNode.Step step
        ? step.operator() instanceof CalcSpec calc
            && !calc.filters()
            && isGivenBy(step.inputs().get(0))
        : node instanceof PlanNode.Values values && values.rows().size() == 1;
  }

  /** Whether such a plan may take far longer than its values' sizes suggest. */
  public static boolean mayRunLong(Plan plan) {
    return plan.operators().anyMatch(calc -> ((CalcSpec) calc).mayRunLong());
  }

  /** Computes the row so many times, each with its own random numbers. */
  public static Rows compute(Plan plan, List<Object> runValues, int count) {
    List<Rows> parts = new ArrayList<>();
    new SingleRow(runValues).read(plan.root(), count, batch -> parts.add(batch.rows()));
    return Rows.concat(plan.columns(), parts);
  }

  private void read(PlanNode node, int count, Consumer<Batch> output) {
    if (node instanceof PlanNode.Values values) {
      output.accept(
          new Batch(
              Rows.of(values.fields(), Collections.nCopies(count, values.rows().get(0))),
              new long[count]));
    } else {
      CalcSpec calc = (CalcSpec) ((PlanNode.Step) node).operator();
      read(node.inputs().get(0), count, new CalcStep(calc, false).create(this, output));
    }
  }

  @Override
  public void rowError(String reason, Supplier<String> row) {
    throw new SluiceException(
        ErrorCode.INVALID_VALUE, "An expression cannot be computed: " + reason);
  }

  @Override
  public List<Object> runValues() {
    return runValues;
  }

  @Override
  public void checkAlive() {}

  @Override
  public long maxWindowsPerEvent() {
    return 0;
  }
}
