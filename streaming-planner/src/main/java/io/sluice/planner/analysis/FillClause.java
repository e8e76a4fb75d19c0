package io.sluice.planner.analysis;

import io.sluice.core.window.Fill;
import io.sluice.planner.function.AggregateOperator;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.statement.WindowClauses;
import java.util.Locale;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Reads the {@code FILL(...)} after GROUP BY. */
final class FillClause {
  private FillClause() {}

  static boolean is(SqlNode group) {
    return group instanceof SqlCall call && call.getOperator().equals(WindowClauses.FILL);
  }

  /** The condition of HAVING that stands for it. */
  static SqlNode condition(SqlCall clause, FromScope scope, ExpressionRewriter expressions) {
    SqlParserPos position = clause.getParserPosition();
    SqlNode how = clause.operand(0);
    if (!(how instanceof SqlIdentifier word)) {
      return SqlUtil.isNullLiteral(how, false)
          ? AggregateOperator.of(Fill.CONSTANT).createCall(position)
          : AggregateOperator.of(Fill.CONSTANT).createCall(position, expressions.aggregated(how));
    }
    String name = word.toString().toUpperCase(Locale.ROOT);
    if (!name.equals("PREVIOUS") && !name.equals("LINEAR")) {
      throw SqlNodes.invalid(word, "FILL takes NULL, PREVIOUS, LINEAR or a constant");
    }
    if (name.equals("LINEAR") && !scope.isFinite()) {
      throw SqlText.unsupported(
          position,
          "FILL(LINEAR) needs a key's next value, which has not come yet; write FILL(PREVIOUS), or"
              + " use a plain SELECT");
    }
    return AggregateOperator.of(Fill.valueOf(name)).createCall(position);
  }
}
