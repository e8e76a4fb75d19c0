package io.sluice.core.operator;

import io.sluice.core.batch.Batch;

/**
 * How many rows one query's operators gather before they pass them on. For one thread at a time.
 */
public final class BatchLimit {
  /** About what a batch should hold at most. */
  public static final long BYTES = 4 << 20;

  int rows = Batch.PREFERRED_SIZE;

  /**
   * Called when a batch is full. Large rows may have been few, and those that follow say so again.
   */
  void relax() {
    rows = Math.min(Batch.PREFERRED_SIZE, rows + rows / 8 + 1);
  }

  /** Says that the query has made so many rows of this size in all, and so may make more. */
  public void fit(int count, long bytes) {
    rows = (int) Math.min(rows, Math.max(1, BYTES * count / Math.max(1, bytes)));
  }
}
