package io.sluice.planner.translate;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.window.WindowAggregateSpec;
import io.sluice.planner.function.WindowBound;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;

/** Plans GROUP BY. */
final class AggregateTranslator {
  private AggregateTranslator() {}

  static Relation translate(Aggregate aggregate, Relation input) {
    if (aggregate.getGroupType() != Aggregate.Group.SIMPLE) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "ROLLUP, CUBE and GROUPING SETS cannot run on a stream; write one query for each"
              + " grouping");
    }
    List<RexNode> groups =
        aggregate.getGroupSet().asList().stream().map(input.columns()::get).toList();
    OpenWindow window = input.window();
    if (window == null || groups.stream().noneMatch(Expressions::isBound)) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "An aggregate on a stream needs a window: select FROM TABLE(TUMBLE(...)) and GROUP BY"
              + " window_start, window_end");
    }
    AggregateInputs inputs = new AggregateInputs();
    List<Integer> keys =
        groups.stream()
            .filter(group -> !Expressions.isBound(group))
            .map(inputs::add)
            .distinct()
            .toList();
    List<AggregateCall> calls = new ArrayList<>();
    for (var call : aggregate.getAggCallList()) {
      calls.add(
          inputs.call(
              call.getAggregation(),
              call.getArgList().stream().map(input.columns()::get).toList(),
              call.isDistinct(),
              call.hasFilter() ? input.columns().get(call.filterArg) : null));
    }
    if (Expressions.findBound(Expressions.concat(window.conditions(), inputs.columns()))
        .isPresent()) {
      return WindowTranslator.close(input);
    }
    Source.Planned events = input.in(null).where(window.conditions()).compute(inputs.columns());
    WindowAggregateSpec spec =
        new WindowAggregateSpec(window.window(), events.fields(), keys, calls);
    int start = keys.size() + calls.size();
    Source result =
        new Source.Planned(
            events.feeding(spec),
            spec.outputFields(),
            Map.of(start, Role.WINDOW_START, start + 1, Role.WINDOW_END),
            events.traits());
    List<RexNode> outputs = Expressions.inputs(result.fields());
    List<RexNode> columns = new ArrayList<>();
    for (RexNode group : groups) {
      columns.add(
          outputs.get(
              Expressions.isBound(group)
                  ? start + (((WindowBound) ((RexCall) group).getOperator()).isEnd() ? 1 : 0)
                  : keys.indexOf(inputs.add(group))));
    }
    columns.addAll(outputs.subList(keys.size(), start));
    return Relation.of(result, columns);
  }
}
