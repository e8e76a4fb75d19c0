package io.sluice.planner.function;

import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/**
 * Stands around a whole condition. Calcite would move each NOT behind the other operands of AND,
 * and so behind what it guards or a window that it must precede, and drop them all for one FALSE.
 */
public final class WrittenOrder extends ResolvedOperator {
  private static final WrittenOrder INSTANCE = new WrittenOrder();

  private WrittenOrder() {
    super("IN_WRITTEN_ORDER", call -> call.getOperandType(0));
  }

  public static @Nullable SqlNode keep(@Nullable SqlNode condition) {
    return condition != null
            && (condition.getKind() == SqlKind.AND || condition.getKind() == SqlKind.NOT)
        ? INSTANCE.createCall(condition.getParserPosition(), condition)
        : condition;
  }
}
