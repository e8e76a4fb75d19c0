package io.sluice.jdbc;

/** A query that feeds an {@link UpdateListener}. Only Sluice implements it. */
public interface Subscription extends AutoCloseable {
  /** Whether it or its connection was closed, or its query has ended or failed. */
  boolean isClosed();

  /**
   * Frees the query and stops the calls to the listener, without waiting for one that is under way.
   * May be called again, and from any thread, the listener's included.
   */
  @Override
  void close();
}
