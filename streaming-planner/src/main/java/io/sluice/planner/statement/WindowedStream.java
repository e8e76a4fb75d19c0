package io.sluice.planner.statement;

import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSpecialOperator;

/** The call that the parser makes of {@code Apple(amount > 200)#length(5)}. */
public final class WindowedStream {
  /**
   * The operands are the stream's name, a list of filters, and a list of calls, one for each
   * window.
   */
  public static final SqlOperator OPERATOR =
      new SqlSpecialOperator("WINDOWED_STREAM", SqlKind.OTHER);

  private WindowedStream() {}

  public static boolean is(SqlNode node) {
    return node instanceof SqlCall call && call.getOperator().equals(OPERATOR);
  }
}
