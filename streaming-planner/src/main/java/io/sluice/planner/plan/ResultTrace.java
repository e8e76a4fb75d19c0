package io.sluice.planner.plan;

import io.sluice.core.datawindow.DataWindow;
import io.sluice.core.datawindow.DataWindowSpec;
import io.sluice.core.grouping.GroupAggregateSpec;
import io.sluice.core.grouping.SlidingAggregateSpec;
import io.sluice.core.layout.Derivation;
import io.sluice.core.operator.LimitSpec;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Sharding;
import io.sluice.core.ranking.DeduplicateSpec;
import io.sluice.core.result.DistinctUpdatesSpec;
import io.sluice.core.temporal.TemporalFilterSpec;
import io.sluice.core.time.SkipEndEdgesSpec;
import io.sluice.core.union.UnionSpec;
import io.sluice.planner.catalog.ViewSchema;
import io.sluice.planner.function.ClockOperator;
import io.sluice.planner.runtime.CalcSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Follows the columns of a continuous result down to the operators that they come from. */
public final class ResultTrace {
  /**
   * A grouping that has a time of the result, or a finer one, as a key.
   *
   * @param key the place of that among its keys
   * @param exact whether the result has the key as it is, and not rounded down
   */
  public record TimedGrouping(GroupAggregateSpec spec, int key, boolean exact) {}

  private ResultTrace() {}

  /**
   * The columns by which the last operator with a key groups or partitions. They need not be
   * unique.
   */
  public static List<Integer> key(Plan plan) {
    return IntStream.range(0, plan.columns().size())
        .filter(column -> isKey(plan.root(), column))
        .boxed()
        .toList();
  }

  /**
   * The groupings whose groups can change no row that is later in one of the plan's time columns.
   */
  public static List<TimedGrouping> groupings(Plan plan, int timeColumn) {
    List<TimedGrouping> found = new ArrayList<>();
    addGroupings(plan.root(), timeColumn, true, found);
    return found;
  }

  /** The columns that its last loop computes from the current time alone. */
  public static List<Integer> stamps(Plan plan) {
    return plan.root() instanceof PlanNode.Step step && step.operator() instanceof CalcSpec calc
        ? IntStream.range(0, plan.columns().size())
            .filter(column -> isStamp(calc.derivations().get(column)))
            .boxed()
            .toList()
        : List.of();
  }

  /** Whether the plan shows that no two rows of the result are equal in these columns. */
  public static boolean isUnique(PlanNode node, List<Integer> columns) {
    if (!(node instanceof PlanNode.Step step)) {
      return false;
    }
    OperatorSpec operator =
        step.operator() instanceof SlidingAggregateSpec sliding
            ? sliding.grouping()
            : step.operator();
    if (operator instanceof GroupAggregateSpec groups) {
      return groups.shape() != GroupAggregateSpec.Shape.PER_EVENT
          && IntStream.range(0, groups.keys().size()).allMatch(columns::contains);
    }
    if (operator instanceof DataWindowSpec rows) {
      return rows.window() instanceof DataWindow.Length last
          && last.size() == 1
          && columns.containsAll(last.keys());
    }
    if (operator instanceof DeduplicateSpec rows) {
      return columns.containsAll(rows.keys());
    }
    if (operator instanceof CalcSpec calc) {
      return isUnique(
          step.inputs().get(0),
          columns.stream()
              .map(calc.copied()::get)
              .filter(column -> column != CalcSpec.COMPUTED)
              .toList());
    }
    return (operator instanceof SkipEndEdgesSpec
            || operator instanceof DistinctUpdatesSpec
            || operator instanceof LimitSpec)
        && isUnique(step.inputs().get(0), columns);
  }

  private static boolean isStamp(Derivation value) {
    return value.nodes().stream().noneMatch(part -> part.action() == Derivation.Action.COLUMN)
        && value.nodes().stream().anyMatch(part -> ClockOperator.NAMES.contains(part.name()));
  }

  private static boolean isKey(PlanNode node, int column) {
    if (node instanceof PlanNode.Scan scan) {
      ViewSchema view = scan.stream().view();
      return view != null
          && view.key()
              .contains(scan.stream().columns().indexOf(scan.columns().get(column).field()));
    }
    if (!(node instanceof PlanNode.Step step)) {
      return false;
    }
    Sharding sharding = step.operator().sharding();
    int origin = sharding.origins().applyAsInt(column);
    return origin != Sharding.NO_ORIGIN
        && (sharding.kind() == Sharding.Kind.BY_KEY
            ? sharding.keys().get(0).contains(origin)
            : isKey(step.inputs().get(0), origin));
  }

  private static void addGroupings(
      PlanNode node, int column, boolean exact, List<TimedGrouping> found) {
    if (!(node instanceof PlanNode.Step step)) {
      return;
    }
    if (step.operator() instanceof CalcSpec calc) {
      // A time column is computed from one other at most, by rounding down.
      calc.derivations().get(column).nodes().stream()
          .filter(part -> part.action() == Derivation.Action.COLUMN)
          .forEach(
              source ->
                  addGroupings(
                      step.inputs().get(0),
                      source.number(),
                      exact && calc.copied().get(column) != CalcSpec.COMPUTED,
                      found));
    } else if (step.operator() instanceof UnionSpec
        || step.operator() instanceof TemporalFilterSpec) {
      step.inputs().forEach(input -> addGroupings(input, column, exact, found));
    } else if (step.operator() instanceof GroupAggregateSpec grouping) {
      int origin = grouping.sharding().origins().applyAsInt(column);
      if (grouping.keys().contains(origin)) {
        found.add(new TimedGrouping(grouping, grouping.keys().indexOf(origin), exact));
        addGroupings(step.inputs().get(0), origin, exact, found);
      }
    }
  }
}
