package io.sluice.planner.runtime;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;

/** A compiled loop that filters rows and computes columns. Generated classes extend it. */
public abstract class RowProgram {
  /** Values that cannot be written in Java source, such as compiled patterns. */
  protected Object[] constants = {};

  /** Takes the failure of one row. */
  public interface Failures {
    void add(int row, RuntimeException failure);
  }

  /**
   * Writes the rows that pass to {@code outputs} and their numbers to {@code selected}.
   *
   * @return how many passed
   */
  public abstract int run(
      Column[] inputs,
      long[] starts,
      int size,
      ColumnBuilder[] outputs,
      int[] selected,
      Failures failures);
}
