package io.sluice.core.operator;

import java.util.function.Supplier;

/** Keeps the row errors of values that are made a second time from being reported again. */
public final class RepeatFilter implements OperatorContext {
  private final OperatorContext context;
  private boolean repeating;

  public RepeatFilter(OperatorContext context) {
    this.context = context;
  }

  public void setRepeating(boolean nowRepeating) {
    repeating = nowRepeating;
  }

  @Override
  public void rowError(String reason, Supplier<String> row) {
    if (!repeating) {
      context.rowError(reason, row);
    }
  }

  @Override
  public void late(String reason, Supplier<String> row) {
    context.late(reason, row);
  }

  @Override
  public Supplier<String> describe(long[] starts, int row, Supplier<String> values) {
    return context.describe(starts, row, values);
  }

  @Override
  public void checkAlive() {
    context.checkAlive();
  }

  @Override
  public BatchLimit batchLimit() {
    return context.batchLimit();
  }

  @Override
  public long maxWindowsPerEvent() {
    return context.maxWindowsPerEvent();
  }
}
