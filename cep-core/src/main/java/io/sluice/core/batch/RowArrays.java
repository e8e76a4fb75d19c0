package io.sluice.core.batch;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Operations on the arrays that hold one entry for each row. */
public final class RowArrays {
  private static final long[] ZEROS = new long[4 * Batch.PREFERRED_SIZE];

  private RowArrays() {}

  /** At least so many, which nobody may write to: the times of rows that need none. */
  public static long[] zeros(int size) {
    return size <= ZEROS.length ? ZEROS : new long[size];
  }

  public static long[] repeat(long value, int size) {
    long[] values = new long[size];
    Arrays.fill(values, value);
    return values;
  }

  /** The row numbers from {@code from} up to {@code to}. */
  public static int[] range(int from, int to) {
    int[] rows = new int[to - from];
    for (int i = 0; i < rows.length; i++) {
      rows[i] = from + i;
    }
    return rows;
  }

  public static long[] gather(long[] values, int[] rows, int count) {
    long[] gathered = new long[count];
    for (int i = 0; i < count; i++) {
      gathered[i] = values[rows[i]];
    }
    return gathered;
  }

  /** The rows in ascending order of their values, ties as they are. */
  public static int[] stableOrder(long[] values, int size) {
    // With no boxing: each row's rank goes above its number in one long.
    long[] ascending = Arrays.copyOf(values, size);
    Arrays.sort(ascending);
    long[] ranked = new long[size];
    Arrays.setAll(
        ranked, row -> ((long) Arrays.binarySearch(ascending, values[row]) << Integer.SIZE) | row);
    Arrays.sort(ranked);
    int[] order = new int[size];
    Arrays.setAll(order, i -> (int) ranked[i]);
    return order;
  }

  /** The marks of the given rows; absent when none of them is marked. */
  public static boolean @Nullable [] gatherMarks(
      boolean @Nullable [] marks, int[] rows, int count) {
    if (marks == null) {
      return null;
    }
    boolean[] gathered = new boolean[count];
    boolean any = false;
    for (int i = 0; i < count; i++) {
      gathered[i] = marks[rows[i]];
      any |= gathered[i];
    }
    return any ? gathered : null;
  }
}
