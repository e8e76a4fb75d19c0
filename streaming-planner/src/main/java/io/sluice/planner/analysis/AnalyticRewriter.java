package io.sluice.planner.analysis;

import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.over.OverFrame;
import io.sluice.planner.function.AggregateOperator;
import io.sluice.planner.function.OverMarker;
import io.sluice.planner.over.WindowFrame;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Rewrites the functions that compare a row with its neighbours. eKuiper's need no OVER. */
record AnalyticRewriter(ExpressionRewriter expressions, FromScope scope) {
  static final Set<String> NAMES = Set.of("LAG", "LATEST", "HAD_CHANGED", "CHANGED_COL");

  /** One of {@link #NAMES}. */
  SqlNode rewrite(String name, CallParts parts) {
    SqlCall call = parts.function();
    SqlParserPos position = call.getParserPosition();
    int count = call.operandCount();
    if (name.equals("LAG") && count >= 1 && count <= 3) {
      return shifted(name, parts);
    }
    if (name.equals("LATEST") && (count == 1 || count == 2)) {
      AggregateOperator function = AggregateOperator.of(AggregateKind.LAST_NON_NULL);
      OverMarker.Computation last =
          scope.isFinite()
              ? new OverMarker.Framed(function, false, WindowFrame.ROWS_SO_FAR, false)
              : new OverMarker.Aggregation(
                  function, false, OverFrame.rows(OverFrame.UNBOUNDED), false);
      SqlNode latest = parts.rewriteAs(last, List.of(expressions.rewrite(call.operand(0))), true);
      return count == 1
          ? latest
          : SqlStdOperatorTable.COALESCE.createCall(
              position, latest, expressions.rewrite(call.operand(1)));
    }
    if (name.equals("HAD_CHANGED") && count >= 2) {
      return call.getOperandList().stream()
          .skip(1)
          .map(value -> changed(value, parts))
          .reduce((left, right) -> SqlStdOperatorTable.OR.createCall(position, left, right))
          .orElseThrow();
    }
    if (name.equals("CHANGED_COL")
        && count == 2
        && !SqlUtil.isNullLiteral(call.operand(1), false)) {
      return new SqlCase(
          position,
          null,
          SqlNodeList.of(changed(call.operand(1), parts)),
          SqlNodeList.of(expressions.rewrite(call.operand(1))),
          SqlLiteral.createNull(position));
    }
    throw SqlNodes.invalid(
        call,
        switch (name) {
          case "LAG" -> "write LAG(value [, offset [, default]])";
          case "LATEST" -> "write latest(value [, default])";
          case "HAD_CHANGED" -> "write had_changed(ignoreNull, value, ...)";
          default -> "write changed_col(ignoreNull, value)";
        });
  }

  /** LAG or LEAD. */
  SqlNode shifted(String name, CallParts parts) {
    SqlCall call = parts.function();
    int count = call.operandCount();
    long offset = count > 1 ? SqlLiterals.count(call.operand(1), 0, "the offset of " + name) : 1;
    List<SqlNode> values =
        count > 2 ? List.of(call.operand(0), call.operand(2)) : List.of(call.operand(0));
    return parts.rewriteAs(
        new OverMarker.Lag(name.equals("LAG") ? offset : -offset, parts.ignoreNulls()),
        values.stream().map(expressions::rewrite).toList(),
        parts.over() == null);
  }

  private SqlNode changed(SqlNode value, CallParts parts) {
    SqlParserPos position = value.getParserPosition();
    boolean ignoreNulls =
        SqlLiterals.flag(parts.function().operand(0), "the first argument, ignoreNull,");
    SqlNode previous =
        parts.rewriteAs(
            new OverMarker.Lag(1, ignoreNulls), List.of(expressions.rewrite(value)), true);
    SqlNode differs =
        SqlStdOperatorTable.IS_DISTINCT_FROM.createCall(
            position, expressions.rewrite(value), previous);
    return ignoreNulls
        ? SqlStdOperatorTable.AND.createCall(
            position,
            SqlStdOperatorTable.IS_NOT_NULL.createCall(position, expressions.rewrite(value)),
            differs)
        : differs;
  }
}
