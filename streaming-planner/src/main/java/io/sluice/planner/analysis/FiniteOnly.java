package io.sluice.planner.analysis;

import io.sluice.planner.statement.SqlText;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNodeList;

/** The functions that only a plain SELECT has: why a stream lacks each, and what to write. */
final class FiniteOnly {
  private static final String NO_AGGREGATE = " is not an aggregate that runs on a stream";

  private FiniteOnly() {}

  /** Throws if the function, freed of FILTER and OVER, is one of them. */
  static void refuse(SqlCall function) {
    boolean withinGroup = function.getKind() == SqlKind.WITHIN_GROUP;
    String name = SqlNodes.functionName(withinGroup ? function.operand(0) : function);
    String reason =
        switch (name) {
          case "MODE" ->
              NO_AGGREGATE
                  + ", since it keeps every value; count each with GROUP BY and keep the top row"
                  + " by ROW_NUMBER";
          case "NTILE", "PERCENT_RANK", "CUME_DIST" ->
              NO_AGGREGATE
                  + ", since it needs rows that have not come yet; write RANK or ROW_NUMBER";
          case "NTH_VALUE" -> NO_AGGREGATE + "; write FIRST_VALUE, LAST_VALUE or LAG";
          case "COLLECT", "ARRAY_AGG" ->
              withinGroup
                      || function.getOperandList().stream().anyMatch(SqlNodeList.class::isInstance)
                  ? " with an ORDER BY"
                      + NO_AGGREGATE
                      + ", where it collects in order of time; put SORT_ARRAY around it"
                  : "";
          default -> "";
        };
    if (!reason.isEmpty()) {
      throw SqlText.unsupported(
          function.getParserPosition(), name + reason + ", or use a plain SELECT");
    }
  }
}
