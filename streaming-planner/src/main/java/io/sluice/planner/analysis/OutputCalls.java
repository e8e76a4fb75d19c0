package io.sluice.planner.analysis;

import io.sluice.core.result.OutputRateSpec;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.function.OutputClause;
import io.sluice.planner.statement.InnerChanges;
import io.sluice.planner.statement.OutputSyntax;
import io.sluice.planner.statement.SqlText;
import java.util.Locale;
import java.util.Optional;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Reads the output clauses that the parser has found. */
final class OutputCalls {
  private OutputCalls() {}

  /** That of a SELECT, which may be inside its ORDER BY. */
  static Optional<OutputClause> clauseOf(SqlNode query) {
    return OutputSyntax.find(query instanceof SqlOrderBy ordered ? ordered.query : query)
        .map(clause -> read(clause, query instanceof SqlOrderBy));
  }

  private static OutputClause read(SqlCall clause, boolean sorted) {
    String word = clause.<SqlLiteral>operand(0).getValueAs(String.class).toUpperCase(Locale.ROOT);
    SqlNode amount = clause.operand(1);
    boolean countsEvents =
        amount instanceof SqlNodeList parts
            && parts.size() == 2
            && parts.get(1).toString().matches("(?i)events?");
    return new OutputClause(
        word.isEmpty() ? OutputRateSpec.Mode.DEFAULT : OutputRateSpec.Mode.valueOf(word),
        countsEvents
            ? SqlLiterals.count(((SqlNodeList) amount).get(0), 1, "the number of events")
            : DataWindowCalls.period(amount, "OUTPUT"),
        countsEvents,
        sorted,
        clause.getParserPosition());
  }

  /** Refuses an inner SELECT whose output clause its reader cannot follow. */
  static void checkInner(SqlNode query, OutputClause clause, boolean finite) {
    if (finite) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "A stream that is derived with OUTPUT has no history; write SELECT STREAM");
    }
    if (InnerChanges.areGivenBy(query instanceof SqlOrderBy ordered ? ordered.query : query)) {
      throw SqlText.unsupported(
          clause.position(),
          "in a subquery, a view or for a target with a key, OUTPUT gives rows that only enter;"
              + " take IRSTREAM out");
    }
  }

  /** Calcite drops the ORDER BY of a subquery unless it has a LIMIT. */
  static SqlNode keepingOrder(SqlNode query) {
    if (!(query instanceof SqlOrderBy ordered) || ordered.fetch != null) {
      return query;
    }
    SqlParserPos position = query.getParserPosition();
    return new SqlOrderBy(
        position,
        ordered.query,
        ordered.orderList,
        ordered.offset,
        SqlLiteral.createExactNumeric(Long.toString(Long.MAX_VALUE), position));
  }
}
