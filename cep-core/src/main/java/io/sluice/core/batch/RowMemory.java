package io.sluice.core.batch;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.work.YieldPoint;

/** The limit on the texts, bytes and arrays that the expressions of one row make. */
public final class RowMemory {
  /** Less is not worth the count against the limit for all queries. */
  public static final long NOTABLE_BYTES = 1 << 20;

  private static final long MOST_BYTES = Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 16);

  private RowMemory() {}

  /** Throws a row's error if it may not make so much. */
  public static void check(long bytes) {
    if (bytes > MOST_BYTES) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          "the values that are computed for one row would take more than %,d KiB"
              .formatted(MOST_BYTES >> 10));
    }
  }

  /** To be called before a value is made that can be far larger than what it is made of. */
  public static void reserve(long bytes) {
    if (bytes > NOTABLE_BYTES) {
      check(bytes);
      YieldPoint.current().pass();
    }
  }
}
