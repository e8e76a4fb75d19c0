package io.sluice.planner.function;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.util.Set;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlAbstractTimeFunction;
import org.apache.calcite.sql.fun.SqlCurrentDateFunction;

/** NOW() or one of its synonyms in a view, where it must not go stale. It keeps its name. */
public final class ClockOperator extends VaryingOperator {
  public static final Set<String> NAMES =
      Set.of("CURRENT_TIMESTAMP", "LOCALTIMESTAMP", "CURRENT_DATE", "CURRENT_TIME", "LOCALTIME");

  public ClockOperator(RexCall original) {
    super(original.getOperator().getName(), binding -> original.getType());
  }

  /** Whether it is one of Calcite's calls for the current time. */
  public static boolean isCurrentTime(RexNode expression) {
    return expression instanceof RexCall call
        && (call.getOperator() instanceof SqlAbstractTimeFunction
            || call.getOperator() instanceof SqlCurrentDateFunction);
  }

  public static boolean isIn(RexNode expression) {
    return expression instanceof RexCall call
        && (call.getOperator() instanceof ClockOperator
            || call.getOperands().stream().anyMatch(ClockOperator::isIn));
  }

  /** Whether it is computed from the time and constants alone. */
  public static boolean isStamp(RexNode expression) {
    return isIn(expression) && readsNoRow(expression);
  }

  private static boolean readsNoRow(RexNode expression) {
    return expression instanceof RexCall call
        ? (call.getOperator() instanceof ClockOperator || !call.getOperator().isDynamicFunction())
            && call.getOperands().stream().allMatch(ClockOperator::readsNoRow)
        : expression instanceof RexLiteral;
  }

  /** The error for a use that a view cannot keep true. */
  public static SluiceException refusal(String where, String instead) {
    return new SluiceException(
        ErrorCode.UNSUPPORTED_QUERY,
        "A materialized view cannot keep NOW() true " + where + "; " + instead);
  }
}
