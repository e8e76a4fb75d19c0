package io.sluice.engine.memory;

import com.google.common.base.Throwables;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;

/** Stops a query that is within its own limits, because all queries together hold too much. */
public final class EvictedException extends SluiceException {
  private static final long serialVersionUID = 1;

  private final long bytes;

  EvictedException(String message, long bytes) {
    super(ErrorCode.LIMIT_EXCEEDED, message);
    this.bytes = bytes;
  }

  /** What the query held, and so the room that it needs to run again. */
  public long bytes() {
    return bytes;
  }

  /** Whether a query fails because it, or a view that it reads, was evicted. */
  public static boolean isCauseOf(Throwable error) {
    return Throwables.getCausalChain(error).stream().anyMatch(EvictedException.class::isInstance);
  }
}
