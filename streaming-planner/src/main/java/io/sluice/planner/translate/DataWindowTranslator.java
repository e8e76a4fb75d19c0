package io.sluice.planner.translate;

import io.sluice.core.datawindow.DataWindow;
import io.sluice.core.datawindow.DataWindowSpec;
import io.sluice.planner.function.DataWindowOperator;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;

/** Plans Esper's data windows. */
final class DataWindowTranslator {
  private DataWindowTranslator() {}

  static boolean isDataWindow(RexNode condition) {
    return condition instanceof RexCall call && call.getOperator() instanceof DataWindowOperator;
  }

  static Relation apply(Relation rows, RexCall call) {
    DataWindowOperator operator = (DataWindowOperator) call.getOperator();
    Relation input = WindowTranslator.close(rows);
    input.source().traits().refuseChanging(operator.position(), "a data window");
    OperatorInputs inputs = new OperatorInputs();
    DataWindow window =
        operator.window(inputs.addAll(call.getOperands().stream().map(input::resolve).toList()));
    List<RexNode> columns = inputs.carry(input.columns(), expression -> false);
    Source.Planned events = input.compute(inputs.columns());
    // Its rows have the time of their update, which none of their columns holds.
    return Relation.of(
        new Source.Planned(
            events.feeding(new DataWindowSpec(window, events.fields())),
            events.fields(),
            Map.of(),
            events.traits().resultsOf(null).points(window.removes())),
        columns);
  }
}
