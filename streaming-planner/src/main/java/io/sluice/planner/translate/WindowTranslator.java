package io.sluice.planner.translate;

import io.sluice.core.window.Window;
import io.sluice.planner.function.WindowBound;
import io.sluice.planner.function.WindowDefinition;
import io.sluice.planner.statement.SqlText;
import java.util.List;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;

/** Plans windows. */
final class WindowTranslator {
  private WindowTranslator() {}

  /** Puts a relation's rows into the window whose bound the call is. */
  static Relation open(Relation input, RexCall bound) {
    WindowDefinition definition = ((WindowBound) bound.getOperator()).window();
    List<RexNode> operands = bound.getOperands().stream().map(input::resolve).toList();
    if (definition.namesTime() && input.role(operands.get(0)) != Role.TIME) {
      String declared = input.source().traits().timeField();
      throw SqlText.unsupported(
          definition.position(),
          "a window needs the stream's time column, which is "
              + (declared == null
                  ? "rowtime; to use another, declare the stream with TIMESTAMP='column'"
                  : declared + " or rowtime"));
    }
    Window window = definition.inZone().apply(input.source().traits().zone());
    return input.in(
        new OpenWindow(
            definition,
            window,
            operands.subList(definition.namesTime() ? 1 : 0, operands.size()),
            List.of()));
  }

  /** Plans a window that no aggregate takes over. */
  static Relation close(Relation input) {
    if (input.window() == null) {
      return input;
    }
    throw SqlText.unsupported(
        input.window().definition().position(),
        "a window must be aggregated with GROUP BY window_start, window_end");
  }
}
