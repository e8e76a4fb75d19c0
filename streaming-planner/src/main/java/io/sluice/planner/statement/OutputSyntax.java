package io.sluice.planner.statement;

import java.util.Optional;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSpecialOperator;

/**
 * The call that the parser makes of {@code output last every 5 sec}, among the hints of its SELECT.
 */
public final class OutputSyntax {
  /** The operands are the word before EVERY as a text, which may be empty, and the amount. */
  public static final SqlOperator OPERATOR = new SqlSpecialOperator("OUTPUT", SqlKind.OTHER);

  private OutputSyntax() {}

  public static boolean is(SqlNode node) {
    return node instanceof SqlCall call && call.getOperator().equals(OPERATOR);
  }

  /** The clause of a query, if that is a SELECT that has one. */
  public static Optional<SqlCall> find(SqlNode query) {
    return query instanceof SqlSelect select && select.getHints() != null
        ? select.getHints().stream().filter(OutputSyntax::is).map(SqlCall.class::cast).findFirst()
        : Optional.empty();
  }
}
