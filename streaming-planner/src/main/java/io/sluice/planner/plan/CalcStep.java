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
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/**
 * A filter and projection as a step of a plain SELECT. Only if it is {@code timed} do its rows keep
 * their times and marks.
 */
public record CalcStep(CalcSpec calc, boolean timed) implements RowStep {
  /** The names of the calls that draw a random number. */
  public static final Set<String> RANDOM =
      Set.of(SqlStdOperatorTable.RAND.getName(), SqlStdOperatorTable.RAND_INTEGER.getName());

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
    return isRepeatable(calc);
  }

  /** False if it draws random numbers, which with a seed come in the order of the rows. */
  public static boolean isRepeatable(CalcSpec calc) {
    return !calls(calc, SqlStdOperatorTable.RAND) && !calls(calc, SqlStdOperatorTable.RAND_INTEGER);
  }

  static boolean usesTime(CalcSpec calc) {
    return calls(calc, RowtimeOperator.INSTANCE);
  }

  private static boolean calls(CalcSpec calc, SqlOperator operator) {
    for (Derivation expression : Iterables.concat(calc.conditions(), calc.derivations())) {
      for (Derivation.Node node : expression.nodes()) {
        if (isCall(node, operator)) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean isRowtime(List<Derivation.Node> nodes) {
    return nodes.size() == 1 && isCall(nodes.get(0), RowtimeOperator.INSTANCE);
  }

  private static boolean isCall(Derivation.Node node, SqlOperator operator) {
    return node.action() == Derivation.Action.CALL && node.name().equals(operator.getName());
  }
}
