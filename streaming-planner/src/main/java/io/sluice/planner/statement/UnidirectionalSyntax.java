package io.sluice.planner.statement;

import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSpecialOperator;

/** The call that the parser makes of {@code alarms a unidirectional}. */
public final class UnidirectionalSyntax {
  /** The operand is what stands before the word, with its alias. */
  public static final SqlOperator OPERATOR =
      new SqlSpecialOperator("UNIDIRECTIONAL", SqlKind.OTHER);

  private UnidirectionalSyntax() {}

  public static boolean is(SqlNode node) {
    return node instanceof SqlCall call && call.getOperator().equals(OPERATOR);
  }
}
