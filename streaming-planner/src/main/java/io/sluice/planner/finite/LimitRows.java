package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.operator.LimitSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.planner.plan.FiniteOperator;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import java.util.List;
import java.util.function.Consumer;

/** Skips {@code offset} rows, gives the next {@code count}, at least one, and reads no more. */
public record LimitRows(long offset, long count) implements FiniteOperator {
  @Override
  public void run(List<PlanNode> inputs, FiniteRun run, Consumer<Batch> output) {
    Enough enough = new Enough();
    Receiver rest =
        Receiver.untimed(
            output,
            () -> {
              throw enough;
            });
    try {
      run.read(inputs.get(0), spec().create(run.context(), rest).input(0)::accept);
    } catch (Enough thrown) {
      if (!thrown.equals(enough)) {
        throw thrown;
      }
    }
  }

  @Override
  public String explain() {
    return spec().explain();
  }

  @Override
  public boolean keepsOrder() {
    return true;
  }

  private LimitSpec spec() {
    return new LimitSpec(offset, count);
  }

  /** Unwinds the operators below one limit. */
  private static final class Enough extends RuntimeException {
    private static final long serialVersionUID = 1;

    Enough() {
      super(null, null, false, false);
    }
  }
}
