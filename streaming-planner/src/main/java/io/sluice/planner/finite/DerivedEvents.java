package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.operator.Receiver;
import io.sluice.core.time.EventTimeAssigner;
import io.sluice.core.time.EventTimeSpec;
import io.sluice.planner.plan.FiniteOperator;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import java.util.List;
import java.util.function.Consumer;

/**
 * Gives the rows of a derived stream their own time, in the order in which they came. So a plain
 * SELECT rejects, drops and adjusts those that a continuous query would, and no other is late.
 */
public record DerivedEvents(EventTimeSpec spec) implements FiniteOperator {
  @Override
  public void run(List<PlanNode> inputs, FiniteRun run, Consumer<Batch> output) {
    EventTimeAssigner assigner =
        spec.create(
            run.context(),
            Receiver.untimed(batch -> output.accept(batch.withLate(null)), () -> {}));
    run.read(inputs.get(0), assigner::accept);
    run.setClock(this, assigner.latestTime());
  }

  @Override
  public boolean usesTime() {
    return spec.arrivesAtStart();
  }

  @Override
  public String explain() {
    return spec.explain();
  }
}
