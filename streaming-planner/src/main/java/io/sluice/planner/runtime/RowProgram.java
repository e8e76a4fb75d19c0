package io.sluice.planner.runtime;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.RowMemory;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.operator.BatchLimit;
import io.sluice.core.work.YieldPoint;
import java.util.List;
import java.util.function.LongSupplier;
import org.apache.calcite.avatica.util.ByteString;
import org.jspecify.annotations.Nullable;

/** A compiled loop that filters rows and computes columns. Generated classes extend it. */
public abstract class RowProgram {
  /** Values that cannot be written in Java source, such as compiled patterns. */
  protected Object[] constants = {};

  /** The time for the stamps of a view. */
  protected LongSupplier stampClock = CalciteValues::now;

  /** Whether its outputs keep the values that it makes. */
  boolean keepsValues;

  /** Whether its caller goes on from {@link #rowsDone}. */
  boolean mayStopEarly;

  /** Where the last run stopped early; otherwise beyond all rows. */
  int rowsDone = Integer.MAX_VALUE;

  private @Nullable YieldPoint point;
  private long rowBytes;
  private long keptBytes;
  private long countedBytes;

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

  /** Called before each row by a loop whose values can be large. False ends the run. */
  protected final boolean goesOn(int row) {
    if (row == 0) {
      point = null;
      keptBytes = 0;
      rowsDone = Integer.MAX_VALUE;
    } else {
      keptBytes += keepsValues ? rowBytes : 0;
      point().pass();
    }
    rowBytes = 0;
    if (countedBytes > 0) {
      count(keptBytes);
    }
    if (mayStopEarly && keptBytes > BatchLimit.BYTES) {
      rowsDone = row;
      return false;
    }
    return true;
  }

  /**
   * Counts a value that an expression has made, or is about to copy so many times, and returns it.
   */
  public final @Nullable Object made(@Nullable Object value, int times) {
    if (value instanceof String text) {
      add((long) times * text.length());
    } else if (value instanceof List<?> members) {
      // One at a time, as they may all be one huge value.
      for (Object member : members) {
        add(times * ValueSizes.estimate(member));
      }
    } else {
      add(
          times
              * (value instanceof ByteString bytes ? bytes.length() : ValueSizes.estimate(value)));
    }
    return value;
  }

  /** The most that the results of the last run can hold. */
  long keptBytes() {
    return keepsValues ? keptBytes + rowBytes : 0;
  }

  private void add(long bytes) {
    rowBytes += bytes;
    if (keptBytes + rowBytes > countedBytes + RowMemory.NOTABLE_BYTES) {
      RowMemory.check(rowBytes);
      count(keptBytes + rowBytes);
    }
  }

  private void count(long bytes) {
    countedBytes = bytes;
    point().hold(bytes);
  }

  private YieldPoint point() {
    if (point == null) {
      point = YieldPoint.current();
    }
    return point;
  }
}
