package io.sluice.planner.stage;

import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.lookup.UnidirectionalJoinSpec;
import io.sluice.core.order.ProbeOrder;
import io.sluice.core.result.LatestRowSpec;
import io.sluice.core.spi.Field;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.ResultTrace;
import io.sluice.planner.plan.Stage;
import io.sluice.planner.plan.StateLayout;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A plan as a cluster runs it.
 *
 * @param last the stage that gives the sink its rows
 * @param sinkKey the columns by which the sink upserts and deletes; none if it appends
 */
public record StagedPlan(List<Field> columns, Stage last, List<Integer> sinkKey)
    implements Serializable {

  public static StagedPlan of(Plan plan, List<Integer> sinkKey) {
    return of(plan, sinkKey, false);
  }

  /** If it {@code trustsKey}, no state is kept for rows that share the sink's key. */
  public static StagedPlan of(Plan plan, List<Integer> sinkKey, boolean trustsKey) {
    boolean keepsResult = plan.changing() && !sinkKey.isEmpty();
    StageCutter.Above sink = StageCutter.Above.sink(keepsResult);
    Stage last = StageCutter.cut(plan.root(), sink);
    if (keepsResult
        && !(keepsOrderOf(sinkKey, last)
            && (trustsKey || ResultTrace.isUnique(plan.root(), sinkKey)))) {
      last = StageCutter.cut(plan.through(new LatestRowSpec(plan.columns(), sinkKey)).root(), sink);
    }
    return new StagedPlan(plan.columns(), last, sinkKey);
  }

  /** The streams whose events read a window of their own stream, and so need one order. */
  public static Stream<StreamSchema> readInOwnOrder(Plan plan) {
    return plan.root()
        .drivingNodes()
        .filter(
            node ->
                node instanceof PlanNode.Step step
                    && step.operator() instanceof UnidirectionalJoinSpec join
                    && join.order().ties() == ProbeOrder.Ties.BY_ARRIVAL)
        .flatMap(PlanNode::drivingScans)
        .map(PlanNode.Scan::stream);
  }

  /** Whether all the changes of one key come from one task, in the order of their causes. */
  private static boolean keepsOrderOf(List<Integer> key, Stage last) {
    return last.exchanges().stream()
            .allMatch(exchange -> exchange.from().placement() == Stage.Placement.PARTITIONS)
        && (last.placement() == Stage.Placement.ONE_TASK || StageCutter.hasKeyAmong(last, key));
  }

  /** As {@link Plan#explain}, with a line above each stage that says where it runs. */
  public List<String> explain(int parallelism, Predicate<StreamSchema> hasPartitions) {
    return Plan.explain(
        new PlanNode.Exchange(last, sinkKey, false, false),
        stage -> "Stage " + where(stage, parallelism, hasPartitions));
  }

  /** What a job saves: its place in each stream, its stages' state, and a keyed sink's changes. */
  public StateLayout layout() {
    List<StateDescriptor> states = new ArrayList<>();
    last.root().scans().stream()
        .map(scan -> "source(" + scan.stream().displayName() + ")")
        .distinct()
        .forEach(id -> states.add(new StateDescriptor(id, "source", 1, Map.of())));
    int number = 0;
    for (Stage stage : stagesWithState(last).toList()) {
      number++;
      for (StateDescriptor state : StateLayout.of(stage.root()).states()) {
        String id = state.id() + " in stage " + number;
        states.add(new StateDescriptor(id, state.kind(), state.version(), state.parts()));
      }
    }
    if (!sinkKey.isEmpty()) {
      states.addAll(
          StateDescriptor.of("sink", 1, List.of())
              .with("column types", columns.stream().map(Field::type).toList())
              .with("key", sinkKey)
              .giving(List.of())
              .states());
    }
    return new StateLayout(states);
  }

  /** Each before those that feed it. */
  private static Stream<Stage> stagesWithState(Stage stage) {
    return stage.placement() == Stage.Placement.PARTITIONS
        ? Stream.empty()
        : Stream.concat(
            Stream.of(stage),
            stage.exchanges().stream().flatMap(input -> stagesWithState(input.from())));
  }

  private static String where(Stage stage, int parallelism, Predicate<StreamSchema> hasPartitions) {
    String tasks = parallelism == 1 ? "on 1 task" : "on " + parallelism + " tasks";
    return switch (stage.placement()) {
      case PARTITIONS ->
          hasPartitions.test(stage.root().scans().get(0).stream())
              ? tasks + ", by partition"
              : "on one task, as its source has no partitions";
      case KEYS -> tasks + ", by " + stage.keyNames();
      case ANYWHERE -> tasks;
      case ONE_TASK -> "on one task, as it has no single key to be split by";
    };
  }
}
