package io.sluice.core.operator;

import io.sluice.core.batch.Batch;

/**
 * How many rows one query's operators gather before they pass them on. For one thread at a time.
 */
public final class BatchLimit {
  /** About what a batch should hold at most. */
  public static final long BYTES = 4 << 20;

  int rows = Batch.PREFERRED_SIZE;

  /** Says that the query has made so many rows of this size in all, and so may make more. */
  public void fit(int count, long bytes) {
    rows = (int) Math.min(rows, Math.max(1, BYTES * count / Math.max(1, bytes)));
  }
}
