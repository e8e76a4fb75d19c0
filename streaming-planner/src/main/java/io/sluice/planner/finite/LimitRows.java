package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.operator.LimitSpec;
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
    try {
      run.read(
          inputs.get(0),
          new Consumer<>() {
            private long toSkip = offset;
            private long toGive = count;

            @Override
            public void accept(Batch batch) {
              int from = (int) Math.min(toSkip, batch.size());
              int given = (int) Math.min(toGive, batch.size() - from);
              toSkip -= from;
              toGive -= given;
              output.accept(batch.select(RowArrays.range(from, from + given), given));
              if (toGive == 0) {
                throw enough;
              }
            }
          });
    } catch (Enough thrown) {
      if (!thrown.equals(enough)) {
        throw thrown;
      }
    }
  }

  @Override
  public String explain() {
    return new LimitSpec(offset, count).explain();
  }

  @Override
  public boolean keepsOrder() {
    return true;
  }

  /** Unwinds the operators below one limit. */
  private static final class Enough extends RuntimeException {
    private static final long serialVersionUID = 1;

    Enough() {
      super(null, null, false, false);
    }
  }
}
