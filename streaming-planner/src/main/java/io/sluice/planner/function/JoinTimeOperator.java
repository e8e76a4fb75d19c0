package io.sluice.planner.function;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.statement.SqlText;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * In a join's condition, names the column of FOR SYSTEM_TIME AS OF, which only the translator can
 * tell to be the stream's time. Its second operand is a column of the table, so that Calcite moves
 * it to neither side.
 */
public final class JoinTimeOperator extends ResolvedOperator {
  private final SqlParserPos position;

  public JoinTimeOperator(SqlParserPos position) {
    super("AS OF", returning(DataType.BOOLEAN));
    this.position = position;
  }

  /** The error for any other time. */
  public SluiceException refusal() {
    return SqlText.unsupported(
        position,
        "an event meets a table as it is when the event arrives, so FOR SYSTEM_TIME AS OF takes"
            + " only the time column or the rowtime of a stream before it in FROM, PROCTIME() or"
            + " CURRENT_TIMESTAMP");
  }
}
