package io.sluice.planner.translate;

import io.sluice.core.datawindow.DataWindow;
import io.sluice.core.datawindow.DataWindowSpec;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.spi.DataType;
import io.sluice.planner.function.HeldEventsOperator;
import io.sluice.planner.function.OverMarker;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.types.SluiceTypeFactory;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.Util;

/**
 * Plans the lags of a data window's events, such as {@code prev} and {@code prior}. They are
 * computed before the window, so that an event leaves with the values that it entered with.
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
      lags.stream().filter(DataWindowLags::isPrev).forEach(DataWindowLags::refuse);
      return rows;
    }
    Relation events =
        Relation.of(
            new RowSource.Planned(
                step.inputs().get(0), spec.input(), Map.of(), Traits.of(held.traits().time())));
    List<RexNode> values =
        lags.stream().map(lag -> isPrev(lag) ? ifHeld(lag, spec.window(), events) : lag).toList();
    Relation lagged =
        OverTranslator.inOrder(
            events.select(Expressions.concat(events.columns(), values)),
            Map.of(),
            // The window's own keys last for as long as it holds their events.
            lags.stream().anyMatch(DataWindowLags::isPrev) ? StateTtl.FOREVER : stateTtl);
    RowSource.Planned wider = lagged.compute(lagged.columns());
    return Relation.of(
        new RowSource.Planned(
            wider.feeding(new DataWindowSpec(spec.window(), wider.fields())),
            wider.fields(),
            Map.of(),
            held.traits()),
        Expressions.readAppended(rows.columns(), lags, spec.input().size()));
  }

  private static boolean isLag(RexNode expression) {
    return expression instanceof RexCall call
        && call.getOperator() instanceof OverMarker over
        && over.isBeforeWhere()
        && over.directions().isEmpty()
        && over.computation() instanceof OverMarker.Lag;
  }

  private static boolean isPrev(RexCall lag) {
    return Util.last(lag.getOperands()) instanceof RexCall partition
        && partition.getOperator() instanceof HeldEventsOperator;
  }

  /** The lag among the events of the window's key, or NULL if that event has left. */
  private static RexNode ifHeld(RexCall prev, DataWindow window, Relation events) {
    RexNode value = prev.getOperands().get(0);
    List<RexNode> keys = window.keys().stream().map(events.columns()::get).toList();
    long offset = ((OverMarker.Lag) OverTranslator.operator(prev).computation()).offset();
    if (window instanceof DataWindow.Length length && offset >= length.size()) {
      return Expressions.REX.makeNullLiteral(prev.getType());
    }
    if (window instanceof DataWindow.Time time) {
      RexNode now =
          Expressions.cast(
              Expressions.ROWTIME, SluiceTypeFactory.INSTANCE.toCalcite(DataType.BIGINT));
      return Expressions.onlyIf(
          Expressions.REX.makeCall(
              SqlStdOperatorTable.LESS_THAN,
              Expressions.REX.makeCall(SqlStdOperatorTable.MINUS, now, lag(prev, now, keys)),
              Expressions.REX.makeBigintLiteral(BigDecimal.valueOf(time.millis()))),
          lag(prev, value, keys));
    }
    if (!(window instanceof DataWindow.Length || window instanceof DataWindow.KeepAll)) {
      refuse(prev);
    }
    return lag(prev, value, keys);
  }

  private static RexNode lag(RexCall prev, RexNode value, List<RexNode> keys) {
    return Expressions.REX.makeCall(
        prev.getOperator(), Expressions.concat(List.of(value, prev.getOperands().get(1)), keys));
  }

  private static void refuse(RexCall prev) {
    throw SqlText.unsupported(
        OverTranslator.operator(prev).position(),
        "prev reads one stream with #length, #groupwin(k)#length, #time or #keepall, from which"
            + " events leave in turn; write prior(n, value), and for a join put it in a subquery");
  }
}
