package io.sluice.engine.api;

import java.util.concurrent.CompletableFuture;

/** The reader's hold on a running query. */
public interface QueryHandle extends AutoCloseable {
  /** Tells a query that waits for its reader that {@link ResultSink#isCrowded} may have changed. */
  void resume();

  /** Stops the query and releases its sources, without blocking. May be called again. */
  @Override
  void close();

  /** Completes when a query that was stopped is no longer listed, or is slow to get so far. */
  default CompletableFuture<?> unwound() {
    return CompletableFuture.completedFuture(true);
  }
}
