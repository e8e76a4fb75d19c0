package io.sluice.core.aggregate;

import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.KeyTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Aggregates whose results can be read for each group. */
public abstract class GroupResults {
  private final int callCount;
  private final OperatorContext context;

  GroupResults(int callCount, OperatorContext context) {
    this.callCount = callCount;
    this.context = context;
  }

  /**
   * Sets the results in the output's next row, from {@code firstColumn} on. If one fails, reports a
   * row error with the group's key and returns false.
   */
  public final boolean results(int group, KeyTable keys, OutputBuffer output, int firstColumn) {
    int row = output.nextRow();
    return results(group, keys, output.columns(), firstColumn, row);
  }

  /** As the other {@code results}, into a row of some columns. */
  public final boolean results(
      int group, KeyTable keys, ColumnBuilder[] targets, int firstColumn, int row) {
    try {
      for (int call = 0; call < callCount; call++) {
        result(call, group, targets[firstColumn + call], row);
      }
      return true;
    } catch (SluiceException e) {
      List<@Nullable Object> key = keys.box(group);
      context.rowError(e.getMessage(), key::toString);
      return false;
    }
  }

  abstract void result(int call, int group, ColumnBuilder target, int row);
}
