package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.join.Join;
import io.sluice.planner.plan.FiniteOperator;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds the right input in a hash table, and streams the left one past it.
 *
 * @param nearest for an ASOF JOIN, which one partner a row gets
 * @param keepsTable whether the join runs many times with the same right input
 */
public record HashJoin(Join join, @Nullable Nearest nearest, Time time, boolean keepsTable)
    implements FiniteOperator {
  /** Whose time a pair has. */
  public enum Time {
    LEFT,
    RIGHT,
    LATER
  }

  /** The partner whose column is next below the left row's, or next {@code above} it. */
  public record Nearest(int leftColumn, int rightColumn, boolean above, boolean orEqual)
      implements Serializable {}

  @Override
  public void run(List<PlanNode> inputs, FiniteRun run, Consumer<Batch> output) {
    if (keepsTable) {
      join(run.kept(this, () -> new JoinTable(join, nearest)), inputs, run, output);
    } else {
      JoinTable table = new JoinTable(join, nearest);
      run.holding(table, () -> join(table, inputs, run, output));
    }
  }

  private void join(JoinTable table, List<PlanNode> inputs, FiniteRun run, Consumer<Batch> output) {
    table.fillOnce(inputs.get(1), run);
    JoinProbe probe = new JoinProbe(this, table, run.context(), output);
    run.read(inputs.get(0), probe::join);
    probe.finish();
  }

  @Override
  public String explain() {
    return (nearest == null ? "Join " : "Join as of ")
        + join.explain()
        + ", holding the second input";
  }

  @Override
  public boolean keepsOrder() {
    return time == Time.LEFT && !join.type().padsRightRows();
  }
}
