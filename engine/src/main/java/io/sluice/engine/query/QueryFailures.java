package io.sluice.engine.query;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns what a query's work has thrown into the error for its reader. */
public final class QueryFailures {
  private static final Logger LOG = LoggerFactory.getLogger(QueryFailures.class);

  private QueryFailures() {}

  /** A fault in Sluice itself is logged too. */
  public static SluiceException of(Throwable thrown, String id, String sql) {
    if (thrown instanceof SluiceException known) {
      return known;
    }
    if (thrown instanceof OutOfMemoryError) {
      return new SluiceException(
          ErrorCode.LIMIT_EXCEEDED, "The gateway ran out of memory in this query", thrown);
    }
    LOG.error("Query {} failed: {}", id, sql, thrown);
    return new SluiceException(
        ErrorCode.INTERNAL_ERROR, "The query failed on a fault in Sluice: " + thrown, thrown);
  }
}
