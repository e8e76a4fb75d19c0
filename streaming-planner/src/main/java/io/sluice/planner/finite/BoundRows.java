package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.planner.plan.FiniteOperator;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** The rows that an operator further up supplies: a subquery's arguments, or a recursion's last. */
public record BoundRows(int binding) implements FiniteOperator {
  /** An operator that supplies such rows to its second input. */
  public interface Binder extends FiniteOperator {
    int binding();
  }

  /** The bindings that a node reads and does not supply, so that its rows may differ each time. */
  public static Set<Integer> readBy(PlanNode node) {
    Set<Integer> bindings = new HashSet<>();
    node.inputs().forEach(input -> bindings.addAll(readBy(input)));
    if (node instanceof PlanNode.Finite finite) {
      if (finite.operator() instanceof BoundRows rows) {
        bindings.add(rows.binding);
      } else if (finite.operator() instanceof Binder binder) {
        bindings.remove(binder.binding());
      }
    }
    return bindings;
  }

  @Override
  public void run(List<PlanNode> inputs, FiniteRun run, Consumer<Batch> output) {
    run.boundRows(binding).forEach(output);
  }

  @Override
  public String explain() {
    return "Rows from above";
  }
}
