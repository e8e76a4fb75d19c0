package io.sluice.planner.stage;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.grouping.GroupAggregateSpec;
import io.sluice.core.grouping.SlidingAggregateSpec;
import io.sluice.core.join.ChangingJoinSpec;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.lookup.UnidirectionalJoinSpec;
import io.sluice.core.operator.ChangeSelectionSpec;
import io.sluice.core.operator.LimitSpec;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Sharding;
import io.sluice.core.ranking.TopNSpec;
import io.sluice.core.result.EmitEverySpec;
import io.sluice.core.result.LatestRowSpec;
import io.sluice.core.window.Window;
import io.sluice.core.window.WindowRowsSpec;
import io.sluice.core.window.WindowSpec;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.Stage;
import io.sluice.planner.plan.Stage.Placement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/**
 * Cuts a plan where its key changes. An operator joins the stage before it if that has the rows
 * that it needs together already, and otherwise begins a new one.
 */
final class StageCutter {
  /**
   * What follows a node.
   *
   * @param key the node's columns by which the next operator that keeps state is sharded
   * @param needsUpdates whether an operator follows whose rows depend on where updates end
   * @param onlyResult whether nothing follows but the result as it stands, whatever its history
   * @param oneTask whether all from the scans on must run together
   */
  record Above(
      List<Integer> key,
      boolean usesTime,
      boolean needsUpdates,
      boolean onlyResult,
      boolean oneTask) {
    static Above sink(boolean keepsResult) {
      return new Above(List.of(), false, false, keepsResult, false);
    }

    Above below(OperatorSpec operator, int port, boolean together) {
      Sharding sharding = operator.sharding();
      return new Above(
          switch (sharding.kind()) {
            case ANY -> sharding.originsOf(traceable(key));
            case BY_KEY -> sharding.keys().get(port);
            case WHOLE -> List.of();
          },
          usesTime || operator.usesTime(),
          needsUpdates
              || !(sharding.kind() == Sharding.Kind.ANY || operator instanceof EmitEverySpec),
          onlyResult && endsAlikeInAnyOrder(operator),
          together);
    }
  }

  private StageCutter() {}

  static Stage cut(PlanNode node, Above above) {
    if (!(node instanceof PlanNode.Step step)) {
      return new Stage(
          node instanceof PlanNode.Scan ? Placement.PARTITIONS : Placement.ONE_TASK, "", node);
    }
    OperatorSpec operator = above.oneTask ? step.operator() : sharded(step.operator(), above);
    List<Stage> inputs = cutInputs(operator, step, above, above.oneTask);
    if (!above.oneTask && needsOneOrder(operator, inputs, above)) {
      return combine(Placement.ONE_TASK, operator, cutInputs(operator, step, above, true), above);
    }
    return combine(
        above.oneTask ? Placement.ONE_TASK : placement(operator, inputs), operator, inputs, above);
  }

  /** Whether rows that are equal in these columns of its output come from one of its tasks. */
  static boolean hasKeyAmong(Stage stage, List<Integer> columns) {
    return traced(stage.root(), columns, List::containsAll);
  }

  /** Whether it would give other rows if those of different keys could overtake one another. */
  private static boolean needsOneOrder(OperatorSpec operator, List<Stage> inputs, Above above) {
    Sharding sharding = operator.sharding();
    if (sharding.kind() == Sharding.Kind.ANY) {
      return false;
    }
    List<Stage> shuffled =
        IntStream.range(0, inputs.size())
            .filter(
                port ->
                    sharding.kind() == Sharding.Kind.WHOLE
                        || !isKeyedBy(inputs.get(port), sharding.keys().get(port)))
            .mapToObj(inputs::get)
            .toList();
    if (operator.usesTime()) {
      // The inputs of such a join share a clock, and one update of a window may span keys.
      return (operator instanceof ChangingJoinSpec || operator instanceof UnidirectionalJoinSpec)
          && !shuffled.isEmpty();
    }
    return !(operator instanceof EmitEverySpec
            || (above.onlyResult && endsAlikeInAnyOrder(operator)))
        && shuffled.stream().anyMatch(input -> isSpreadByKey(input) && !splitsWindows(input));
  }

  private static boolean endsAlikeInAnyOrder(OperatorSpec operator) {
    if (operator instanceof GroupAggregateSpec groups) {
      return groups.shape() != GroupAggregateSpec.Shape.PER_EVENT
          && groups.ttl() == StateTtl.FOREVER
          && groups.calls().stream().noneMatch(AggregateCall::dependsOnOrder);
    }
    return (operator.sharding().kind() == Sharding.Kind.ANY
            && !(operator instanceof ChangeSelectionSpec))
        || operator instanceof LatestRowSpec
        || operator instanceof ChangingJoinSpec
        || (operator instanceof TopNSpec top && top.ttl() == StateTtl.FOREVER)
        || operator.equals(LimitSpec.ALL_BUT_THE_FIRST);
  }

  private static boolean isSpreadByKey(Stage stage) {
    return stage.placement() == Placement.KEYS
        || (stage.placement() == Placement.ANYWHERE
            && stage.exchanges().stream().anyMatch(exchange -> isSpreadByKey(exchange.from())));
  }

  private static List<Stage> cutInputs(
      OperatorSpec operator, PlanNode.Step step, Above above, boolean together) {
    return IntStream.range(0, step.inputs().size())
        .mapToObj(port -> cut(step.inputs().get(port), above.below(operator, port, together)))
        .toList();
  }

  /** Some operators have no key of their own, yet give the same rows if they are split by one. */
  private static OperatorSpec sharded(OperatorSpec operator, Above above) {
    if (operator instanceof WindowRowsSpec rows && rows.window() instanceof Window.Fixed) {
      return rows.shardedBy(
          traceable(above.key).stream().filter(column -> column < rows.input().size()).toList());
    }
    return operator instanceof SlidingAggregateSpec sliding && !above.needsUpdates
        ? sliding.shardedByGroup()
        : operator;
  }

  private static Placement placement(OperatorSpec operator, List<Stage> inputs) {
    Sharding sharding = operator.sharding();
    // Constant rows are given once, so by one task.
    if (sharding.kind() == Sharding.Kind.WHOLE
        || inputs.stream().allMatch(input -> input.placement() == Placement.ONE_TASK)
        || inputs.stream().anyMatch(input -> input.root().scans().isEmpty())) {
      return Placement.ONE_TASK;
    }
    if (sharding.kind() == Sharding.Kind.BY_KEY) {
      return Placement.KEYS;
    }
    Placement before = inputs.get(0).placement();
    return inputs.size() > 1 || (before == Placement.PARTITIONS && operator.usesTime())
        ? Placement.ANYWHERE
        : before;
  }

  private static Stage combine(
      Placement placement, OperatorSpec operator, List<Stage> inputs, Above above) {
    Sharding sharding = operator.sharding();
    boolean keyed = placement == Placement.KEYS && sharding.kind() == Sharding.Kind.BY_KEY;
    List<PlanNode> nodes = new ArrayList<>();
    for (Stage input : inputs) {
      List<Integer> key = keyed ? sharding.keys().get(nodes.size()) : List.of();
      nodes.add(
          input.placement() == placement && (!keyed || isKeyedBy(input, key))
              ? input.root()
              : new PlanNode.Exchange(
                  input,
                  key,
                  above.usesTime || operator.usesTime(),
                  !operator.usesTime() && splitsWindows(input)));
    }
    return new Stage(
        placement,
        keyed ? sharding.keyNames() : inputs.get(0).keyNames(),
        new PlanNode.Step(operator, List.copyOf(nodes)));
  }

  private static boolean isKeyedBy(Stage stage, List<Integer> columns) {
    return stage.placement() == Placement.KEYS && traced(stage.root(), columns, List::equals);
  }

  /** Follows columns down to the nearest operator with a key, and compares them with that key. */
  private static boolean traced(
      PlanNode node, List<Integer> columns, BiPredicate<List<Integer>, List<Integer>> test) {
    if (!(node instanceof PlanNode.Step step)) {
      return false;
    }
    Sharding sharding = step.operator().sharding();
    List<Integer> origins =
        columns.stream()
            .map(
                column ->
                    column == Sharding.NO_ORIGIN ? column : sharding.origins().applyAsInt(column))
            .toList();
    return sharding.kind() == Sharding.Kind.BY_KEY
        ? test.test(origins, sharding.keys().get(0))
        : traced(step.inputs().get(0), origins, test);
  }

  /** Whether each task of the stage gives a part of each window. */
  private static boolean splitsWindows(Stage stage) {
    PlanNode node = stage.root();
    while (node instanceof PlanNode.Step step
        && step.operator().sharding().kind() == Sharding.Kind.ANY) {
      node = step.inputs().get(0);
    }
    return stage.placement() == Placement.KEYS
        && node instanceof PlanNode.Step step
        && step.operator() instanceof WindowSpec window
        && window.window() instanceof Window.Fixed;
  }

  private static List<Integer> traceable(List<Integer> columns) {
    return columns.stream().filter(column -> column != Sharding.NO_ORIGIN).toList();
  }
}
