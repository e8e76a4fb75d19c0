package io.sluice.planner.plan;

import io.sluice.core.grouping.GroupAggregateSpec;
import io.sluice.core.join.IntervalJoinSpec;
import io.sluice.core.lookup.LookupSpec;
import io.sluice.core.lookup.TemporalJoinSpec;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.StatelessSpec;
import io.sluice.core.pattern.PatternSpec;
import io.sluice.core.ranking.WindowTopNSpec;
import io.sluice.core.result.DistinctUpdatesSpec;
import io.sluice.core.union.UnionSpec;
import io.sluice.core.unnest.UnnestSpec;
import io.sluice.core.window.RetimeSpec;
import io.sluice.core.window.ViewEventsSpec;
import io.sluice.core.window.Window;
import io.sluice.core.window.WindowSpec;
import java.util.function.Predicate;

/** How far back in time the events lie on which a plan's rows depend. */
public final class Lookback {
  private static final long ALL = WholeWindows.ALL;

  private Lookback() {}

  /**
   * The time from which events are needed for all rows of a time or later, or {@link
   * WholeWindows#ALL}.
   *
   * @param groupsByTime whether each group of a grouping has only events of its own time or later
   */
  public static long neededFrom(
      PlanNode node, long time, Predicate<GroupAggregateSpec> groupsByTime) {
    if (time == ALL || !(node instanceof PlanNode.Step step)) {
      return time;
    }
    long needed = neededBy(step.operator(), time, groupsByTime);
    return step.drivingInputs().stream()
        .mapToLong(input -> neededFrom(input, needed, groupsByTime))
        .min()
        .orElse(needed);
  }

  private static long neededBy(
      OperatorSpec spec, long time, Predicate<GroupAggregateSpec> groupsByTime) {
    if (spec instanceof WindowSpec window) {
      return window.window() instanceof Window.Fixed || window.window() instanceof Window.Sliding
          ? WholeWindows.startOf(window.window(), time)
          : ALL;
    }
    if (spec instanceof IntervalJoinSpec join) {
      long reach = Math.max(Math.abs(join.lower()), Math.abs(join.upper()));
      return reach < IntervalJoinSpec.UNBOUNDED ? time - reach : ALL;
    }
    if (spec instanceof PatternSpec pattern && pattern.within() != PatternSpec.ANY_LENGTH) {
      return time - pattern.within();
    }
    boolean hasNoPast =
        spec instanceof StatelessSpec
            || spec instanceof UnionSpec
            || spec instanceof UnnestSpec
            || spec instanceof LookupSpec
            || spec instanceof TemporalJoinSpec
            || spec instanceof RetimeSpec
            || spec instanceof ViewEventsSpec
            || spec instanceof WindowTopNSpec
            || spec instanceof DistinctUpdatesSpec
            || (spec instanceof GroupAggregateSpec groups && groupsByTime.test(groups));
    return hasNoPast ? time : ALL;
  }
}
