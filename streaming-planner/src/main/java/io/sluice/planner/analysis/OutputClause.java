package io.sluice.planner.analysis;

import java.util.Locale;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * Esper's {@code output [all | first | last | snapshot] every ...}.
 *
 * @param amount a number of rows if it {@code countsRows}, and otherwise of milliseconds
 */
public record OutputClause(Which which, long amount, boolean countsRows, SqlParserPos position) {
  /** The word before EVERY. */
  public enum Which {
    DEFAULT,
    ALL,
    FIRST,
    LAST,
    SNAPSHOT
  }

  static OutputClause of(SqlCall clause) {
    String word = clause.<SqlLiteral>operand(0).getValueAs(String.class).toUpperCase(Locale.ROOT);
    SqlNode amount = clause.operand(1);
    boolean countsRows =
        amount instanceof SqlNodeList parts
            && parts.size() == 2
            && parts.get(1).toString().matches("(?i)events?");
    return new OutputClause(
        word.isEmpty() ? Which.DEFAULT : Which.valueOf(word),
        countsRows
            ? SqlLiterals.count(((SqlNodeList) amount).get(0), 1, "the number of events")
            : DataWindowCalls.period(amount, "OUTPUT"),
        countsRows,
        clause.getParserPosition());
  }
}
