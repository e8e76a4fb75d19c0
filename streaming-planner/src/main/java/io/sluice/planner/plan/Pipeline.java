package io.sluice.planner.plan;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import java.util.ArrayList;
import java.util.List;

/** The operators of a plan, wired together. Single-threaded, as they are. */
public final class Pipeline {
  /**
   * Where one scan's events go.
   *
   * @param usesTime whether an operator after it uses time or order, so that late events must not
   */
  public record Input(PlanNode.Scan scan, Receiver receiver, boolean usesTime) {}

  private final OperatorContext context;
  private final List<Operator> operators = new ArrayList<>();
  private final List<Input> inputs = new ArrayList<>();
  private final List<Runnable> constants = new ArrayList<>();

  public Pipeline(PlanNode root, OperatorContext context, Receiver output) {
    this.context = context;
    wire(root, output, false);
  }

  public List<Input> inputs() {
    return List.copyOf(inputs);
  }

  /** In an order that is the same for every pipeline of the plan. */
  public List<Operator> operators() {
    return List.copyOf(operators);
  }

  /** Gives the rows that need no stream. */
  public void start() {
    constants.forEach(Runnable::run);
  }

  /** The lowest CTI that any operator waits for. */
  public long deadline() {
    long deadline = Operator.NO_DEADLINE;
    for (Operator operator : operators) {
      deadline = Math.min(deadline, operator.deadline());
    }
    return deadline;
  }

  public long stateBytes() {
    long bytes = 0;
    for (Operator operator : operators) {
      bytes += operator.stateBytes();
    }
    return bytes;
  }

  private void wire(PlanNode node, Receiver output, boolean usesTime) {
    if (node instanceof PlanNode.Step step) {
      Operator operator = step.operator().create(context, output);
      operators.add(operator);
      for (int port = 0; port < step.inputs().size(); port++) {
        wire(step.inputs().get(port), operator.input(port), usesTime || step.operator().usesTime());
      }
    } else if (node instanceof PlanNode.Scan scan) {
      inputs.add(new Input(scan, output, usesTime));
    } else if (node instanceof PlanNode.Values values) {
      constants.add(() -> give(values, output));
    }
  }

  private static void give(PlanNode.Values values, Receiver output) {
    if (!values.rows().isEmpty()) {
      output.accept(
          new Batch(Rows.of(values.fields(), values.rows()), new long[values.rows().size()]));
    }
    output.finish();
  }
}
