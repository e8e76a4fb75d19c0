package io.sluice.engine.circuit;

import io.sluice.core.datawindow.DataWindowSpec;
import io.sluice.core.grouping.GroupAggregateSpec;
import io.sluice.core.grouping.SlidingAggregateSpec;
import io.sluice.core.join.ChangingJoinSpec;
import io.sluice.core.lookup.TemporalJoinSpec;
import io.sluice.core.operator.LimitSpec;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.over.OverSpec;
import io.sluice.core.ranking.DeduplicateSpec;
import io.sluice.core.ranking.TopNSpec;
import io.sluice.core.result.LatestRowSpec;
import io.sluice.core.temporal.TemporalFilterSpec;
import io.sluice.core.window.WindowSeriesSpec;
import io.sluice.engine.journal.Retention;
import io.sluice.planner.plan.Corrections;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.PlanNode;
import java.util.List;
import java.util.Optional;

/**
 * What a {@link Circuit} is made from.
 *
 * @param id that of its view or standing query; {@link #CLIENT} for a query that ends with its
 *     input
 * @param kept for a view, its RETAIN, of which {@link ViewLayout} says what applies
 * @param correctFor how long after its end a window of a view is corrected; otherwise 0
 * @param sinkKey the columns by which a standing query's sink upserts and deletes, if it does
 */
public record Blueprint(
    long id, Plan plan, Optional<Retention> kept, long correctFor, List<Integer> sinkKey) {
  public static final long CLIENT = 0;

  public Blueprint(long id, Plan plan, Optional<Retention> kept, long correctFor) {
    this(id, plan, kept, correctFor, List.of());
  }

  public Blueprint withSinkKey(List<Integer> key) {
    return new Blueprint(id, plan, kept, correctFor, key);
  }

  /** Whether the wall clock moves rows in and out of it, also when its input has ended. */
  public boolean followsClock() {
    return plan.has(TemporalFilterSpec.class);
  }

  public static Blueprint ofClient(Plan plan) {
    return new Blueprint(CLIENT, plan, Optional.empty(), 0);
  }

  /**
   * Whether the end of its operators' input, or a new beginning of time, would cost it more than
   * its open windows.
   */
  public boolean losesStateAtEnd() {
    return plan.operators().anyMatch(OperatorSpec::usesTime)
        && (plan.changing()
            || plan.operators()
                .anyMatch(
                    spec ->
                        remembersEvents(spec)
                            || spec instanceof GroupAggregateSpec
                            || spec instanceof TopNSpec
                            || spec instanceof ChangingJoinSpec
                            || spec instanceof LimitSpec));
  }

  /** Whether its operators hear of ADVANCE ... TO END only as a CTI, and so keep their state. */
  boolean outlastsEnds() {
    return id != CLIENT
        && losesStateAtEnd()
        && (lastingOperators() == 0
            || plan.has(TemporalJoinSpec.class)
            || plan.operators().anyMatch(Blueprint::remembersEvents));
  }

  private static boolean remembersEvents(OperatorSpec spec) {
    return spec instanceof OverSpec
        || spec instanceof DeduplicateSpec
        || spec instanceof WindowSeriesSpec
        || spec instanceof DataWindowSpec
        || spec instanceof SlidingAggregateSpec
        || spec instanceof LatestRowSpec;
  }

  /** With the same operators. */
  Blueprint withOptionsOf(Blueprint other) {
    return new Blueprint(id, plan, other.kept, other.correctFor);
  }

  /**
   * How many of its last operators outlast the end of its input. Rows that only enter, such as
   * closed windows, are kept then, and so are a temporal filter on them and all that follows it.
   */
  int lastingOperators() {
    int count = 1;
    for (PlanNode node = plan.root();
        node instanceof PlanNode.Step step && step.inputs().size() == 1;
        node = step.inputs().get(0), count++) {
      if (step.operator() instanceof TemporalFilterSpec filter && !filter.inputChanges()) {
        return count;
      }
    }
    return 0;
  }

  public Corrections corrections() {
    return Corrections.of(plan, correctFor);
  }

  /**
   * Whether it keeps the rows of the views that it reads. It needs them to begin afresh after the
   * end of a stream whose time it uses.
   */
  public boolean keepsInputRows() {
    return id != CLIENT && plan.operators().anyMatch(OperatorSpec::usesTime);
  }
}
