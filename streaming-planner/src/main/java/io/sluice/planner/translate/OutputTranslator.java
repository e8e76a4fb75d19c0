package io.sluice.planner.translate;

import io.sluice.core.grouping.GroupAggregateSpec;
import io.sluice.core.grouping.SlidingAggregateSpec;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.result.OutputRateSpec;
import io.sluice.planner.analysis.OutputClause;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.statement.SqlText;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Plans Esper's output clause, whose meaning depends on how the query aggregates. */
final class OutputTranslator {
  private OutputTranslator() {}

  /** The {@code rows} are those that enter the {@code result}, with its group's {@code keys}. */
  static OutputRateSpec spec(
      OutputClause clause, Relation result, RowSource.Planned rows, List<Integer> keys) {
    GroupAggregateSpec grouping = groupingOf(result.source());
    if (clause.countsRows() && rows.hasDataWindow() && !keys.isEmpty()) {
      throw SqlText.unsupported(
          clause.position(),
          "OUTPUT cannot count the events of groups over a data window, which also change as events"
              + " leave; give it a period");
    }
    boolean rowPerGroup =
        grouping != null && grouping.shape() == GroupAggregateSpec.Shape.PER_GROUP;
    // Only then is a group's latest row sure to be its present one.
    boolean current = rowPerGroup && result.conditions().isEmpty();
    boolean total = rowPerGroup && keys.isEmpty();
    OutputRateSpec.Mode each =
        total ? OutputRateSpec.Mode.EACH_OR_LATEST : OutputRateSpec.Mode.EACH;
    OutputRateSpec.Mode mode =
        switch (clause.which()) {
          case FIRST -> OutputRateSpec.Mode.FIRST;
          case DEFAULT -> each;
          case ALL -> keys.isEmpty() ? each : OutputRateSpec.Mode.LATEST;
          case LAST -> total ? OutputRateSpec.Mode.LATEST : OutputRateSpec.Mode.LAST;
          case SNAPSHOT -> OutputRateSpec.Mode.LATEST;
        };
    boolean repeats =
        mode == OutputRateSpec.Mode.LATEST || mode == OutputRateSpec.Mode.EACH_OR_LATEST;
    if ((repeats && !current)
        || (clause.which() == OutputClause.Which.SNAPSHOT && !total && rows.hasDataWindow())) {
      throw SqlText.unsupported(
          clause.position(),
          "this OUTPUT repeats the present result, which needs only keys and aggregates in the"
              + " select list, no HAVING, and for a SNAPSHOT of groups no data window; poll a"
              + " materialized view instead");
    }
    return new OutputRateSpec(
        mode, clause.amount(), clause.countsRows(), grouping == null, keys, rows.fields());
  }

  private static @Nullable GroupAggregateSpec groupingOf(RowSource source) {
    OperatorSpec last =
        source instanceof RowSource.Planned planned && planned.node() instanceof PlanNode.Step step
            ? step.operator()
            : null;
    return last instanceof SlidingAggregateSpec sliding
        ? sliding.grouping()
        : last instanceof GroupAggregateSpec grouping ? grouping : null;
  }
}
