package io.sluice.planner.plan;

import com.google.common.collect.Iterables;
import io.sluice.core.batch.Batch;
import io.sluice.core.layout.Derivation;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.scan.Split;
import io.sluice.planner.function.RowtimeOperator;
import io.sluice.planner.runtime.CalcSpec;
import io.sluice.planner.scan.RowStep;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * A filter and projection as a step of a plain SELECT. Only if it is {@code timed} do its rows keep
 * their times and marks.
 */
public record CalcStep(CalcSpec calc, boolean timed) implements RowStep {

  @Override
  public Consumer<Batch> create(OperatorContext context, Consumer<Batch> output) {
    return calc.create(timed, context, Receiver.untimed(output, () -> {})).input(0)::accept;
  }

  @Override
  public OptionalInt origin(int column) {
    if (column == Split.ROWTIME || isRowtime(calc.derivations().get(column).nodes())) {
      return OptionalInt.of(Split.ROWTIME);
    }
    int copied = calc.copied().get(column);
    return copied == CalcSpec.COMPUTED ? OptionalInt.empty() : OptionalInt.of(copied);
  }

  @Override
  public boolean keepsAllRows() {
    return !calc.filters()
        && IntStream.range(0, calc.outputs().size()).allMatch(column -> origin(column).isPresent());
  }

  @Override
  public boolean isParallel() {
    return calc.isRepeatable();
  }

  static boolean usesTime(CalcSpec calc) {

    for (Derivation expression : Iterables.concat(calc.conditions(), calc.derivations())) {
      for (Derivation.Node node : expression.nodes()) {
        if (isRowtime(node)) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean isRowtime(List<Derivation.Node> nodes) {
    return nodes.size() == 1 && isRowtime(nodes.get(0));
  }

  private static boolean isRowtime(Derivation.Node node) {
    return node.action() == Derivation.Action.CALL
        && node.name().equals(RowtimeOperator.INSTANCE.getName());
  }
}
