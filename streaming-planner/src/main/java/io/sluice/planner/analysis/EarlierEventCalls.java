package io.sluice.planner.analysis;

import io.sluice.planner.function.HeldEventsOperator;
import io.sluice.planner.function.OverMarker;
import io.sluice.planner.statement.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Rewrites Esper's {@code prev} and {@code prior}, as lags that see the events before WHERE. */
final class EarlierEventCalls {
  static final Set<String> NAMES = Set.of("PREV", "PRIOR");

  /** The window takes so many steps for each event. */
  private static final int FURTHEST_PREV = 1000;

  private EarlierEventCalls() {}

  static SqlNode rewrite(SqlCall call, FromScope scope, ExpressionRewriter expressions) {
    String name = SqlNodes.functionName(call).toLowerCase(Locale.ROOT);
    boolean inWindow = name.equals("prev");
    SqlParserPos position = call.getParserPosition();
    int count = call.operandCount();
    if (count > 2 || count < (inWindow ? 1 : 2)) {
      throw SqlNodes.invalid(call, inWindow ? "write prev([n,] value)" : "write prior(n, value)");
    }
    if (inWindow && !scope.hasDataWindow()) {
      throw SqlText.unsupported(position, "prev needs a data window; write prior(n, value) or LAG");
    }
    if (scope.isFinite() && scope.hasDataWindow()) {
      throw SqlText.unsupported(
          position, name + " over a data window has no history; write SELECT STREAM");
    }
    long offset = count == 1 ? 1 : SqlLiterals.count(call.operand(0), 0, "the n of " + name);
    if (inWindow && offset > FURTHEST_PREV) {
      throw SqlNodes.invalid(
          call, "the n of prev can be %d at most; write prior(n, value)".formatted(FURTHEST_PREV));
    }
    List<SqlNode> operands = new ArrayList<>();
    operands.add(expressions.rewrite(call.operand(count - 1)));
    operands.add(SqlLiteral.createBoolean(true, position));
    if (inWindow) {
      operands.add(HeldEventsOperator.INSTANCE.createCall(position));
    }
    return new OverMarker(new OverMarker.Lag(offset, false), 1, List.of(), true, position)
        .createCall(position, operands);
  }
}
