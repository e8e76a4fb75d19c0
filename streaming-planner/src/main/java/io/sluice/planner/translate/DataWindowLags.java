package io.sluice.planner.translate;

import io.sluice.core.datawindow.DataWindow;
import io.sluice.core.datawindow.DataWindowSpec;
import io.sluice.core.datawindow.RetentionRule;
import io.sluice.planner.function.HeldEventsOperator;
import io.sluice.planner.function.OverMarker;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.statement.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Util;

/**
 * Plans the lags of a data window's events, so that an event leaves with the values that it entered
 * with. The window computes {@code prev}, and the others, such as {@code prior}, come before it.
 */
final class DataWindowLags {
  private DataWindowLags() {}

  /** The relation with those lags as columns of its window. */
  static Relation apply(Relation rows, long stateTtl) {
    List<RexCall> lags = Expressions.find(rows.columns(), DataWindowLags::isLag);
    if (lags.isEmpty()
        || rows.window() != null
        || !rows.conditions().isEmpty()
        || !(rows.source() instanceof RowSource.Planned held
            && held.node() instanceof PlanNode.Step step
            && step.operator() instanceof DataWindowSpec spec)) {
      refusePrev(rows.columns(), "reads one stream's data window; for a join put it in a subquery");
      return rows;
    }
    Relation events =
        Relation.of(
            new RowSource.Planned(
                step.inputs().get(0), spec.input(), Map.of(), Traits.of(held.traits().time())));
    List<RexNode> columns = new ArrayList<>(events.columns());
    List<DataWindow.Previous> previous = new ArrayList<>();
    for (RexCall lag : lags) {
      refusePrev(lag.getOperands(), "cannot stand inside prev or a lag; add up their offsets");
      if (isPrev(lag)) {
        long offset = ((OverMarker.Lag) OverTranslator.operator(lag).computation()).offset();
        previous.add(new DataWindow.Previous((int) offset, columns.size()));
      }
      columns.add(isPrev(lag) ? lag.getOperands().get(0) : lag);
    }
    DataWindow window = previous.isEmpty() ? spec.window() : with(previous, spec, rows);
    Relation lagged = OverTranslator.inOrder(events.select(columns), Map.of(), stateTtl);
    RowSource.Planned wider = lagged.compute(lagged.columns());
    return Relation.of(
        new RowSource.Planned(
            wider.feeding(new DataWindowSpec(window, wider.fields())),
            wider.fields(),
            Map.of(),
            held.traits()),
        Expressions.readAppended(rows.columns(), lags, spec.input().size()));
  }

  private static DataWindow with(
      List<DataWindow.Previous> previous, DataWindowSpec spec, Relation rows) {
    DataWindow window = spec.window();
    if (window instanceof DataWindow.Intersection all) {
      return new DataWindow.Intersection(
          all.rules(),
          all.keys(),
          Stream.concat(all.previous().stream(), previous.stream()).toList());
    }
    List<RetentionRule> rules = List.of();
    if (window.batches()) {
      rules = List.of(new RetentionRule.Batched(window));
    } else if (window instanceof DataWindow.Time time) {
      rules = List.of(new RetentionRule.Period(time.millis()));
    } else if (window instanceof DataWindow.Length length
        && (length.size() > 1 || length.keys().isEmpty())) {
      rules = List.of(new RetentionRule.Last(length.size(), List.of()));
    } else if (!(window instanceof DataWindow.KeepAll)) {
      refusePrev(
          rows.columns(),
          "finds no earlier event in #%s, which holds one of each key; write prior(n, value), or lag(value) OVER (PARTITION BY key)"
              .formatted(window.explain(spec.input())));
    }
    return new DataWindow.Intersection(rules, window.keys(), previous);
  }

  private static boolean isLag(RexNode expression) {
    return expression instanceof RexCall call
        && call.getOperator() instanceof OverMarker over
        && over.isBeforeWhere()
        && over.directions().isEmpty()
        && over.computation() instanceof OverMarker.Lag;
  }

  private static boolean isPrev(RexNode expression) {
    return isLag(expression)
        && Util.last(((RexCall) expression).getOperands()) instanceof RexCall partition
        && partition.getOperator() instanceof HeldEventsOperator;
  }

  private static void refusePrev(List<RexNode> expressions, String problem) {
    List<RexCall> found = Expressions.find(expressions, DataWindowLags::isPrev);
    if (!found.isEmpty()) {
      throw SqlText.unsupported(
          OverTranslator.operator(found.get(0)).position(), "prev " + problem);
    }
  }
}
