package io.sluice.planner.translate;

import io.sluice.core.datawindow.DataWindow;
import io.sluice.core.datawindow.DataWindowSpec;
import io.sluice.core.grouping.GroupAggregateSpec;
import io.sluice.core.grouping.SlidingAggregateSpec;
import io.sluice.planner.function.DataWindowMarker;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.runtime.CalcSpec;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;

/** Plans Esper's data windows. */
final class DataWindowTranslator {
  private DataWindowTranslator() {}

  static boolean isDataWindow(RexNode condition) {
    return condition instanceof RexCall call && call.getOperator() instanceof DataWindowMarker;
  }

  static Relation apply(Relation rows, RexCall call) {
    DataWindowMarker operator = (DataWindowMarker) call.getOperator();
    Relation input = WindowTranslator.close(rows);
    input.source().traits().refuseChanging(operator.position(), "a data window");
    OperatorInputs inputs = new OperatorInputs();
    DataWindow window =
        operator.window(call.getOperands().stream().map(input::resolve).map(inputs::add).toList());
    List<RexNode> columns = inputs.carry(input.columns(), expression -> false);
    RowSource.Planned events = input.compute(inputs.columns());
    // Its rows have the time of their update, which none of their columns holds.
    return Relation.of(
        new RowSource.Planned(
            events.feeding(new DataWindowSpec(window, events.fields())),
            events.fields(),
            Map.of(),
            events.traits().resultsOf(null).points(window.removes())),
        columns);
  }

  /** Plans a grouping, in one operator with the data window that it reads where that can be. */
  static PlanNode aggregate(PlanNode input, GroupAggregateSpec grouping) {
    CalcSpec calc =
        input instanceof PlanNode.Step step && step.operator() instanceof CalcSpec spec
            ? spec
            : null;
    PlanNode below = calc == null ? input : input.inputs().get(0);
    if (below instanceof PlanNode.Step step
        && step.operator() instanceof DataWindowSpec spec
        && SlidingAggregateSpec.takes(spec.window())
        && (calc == null || canComeFirst(calc, spec.window()))) {
      return new PlanNode.Step(
          new SlidingAggregateSpec(spec.window(), grouping),
          calc == null ? step.inputs() : List.of(new PlanNode.Step(calc, step.inputs())));
    }
    return new PlanNode.Step(grouping, List.of(input));
  }

  /** A row that a condition or an error leaves out still takes a place in a length window. */
  private static boolean canComeFirst(CalcSpec calc, DataWindow window) {
    return window instanceof DataWindow.Time || calc.onlyCopies();
  }
}
