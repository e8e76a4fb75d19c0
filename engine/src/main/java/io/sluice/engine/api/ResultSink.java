package io.sluice.engine.api;

import io.sluice.core.batch.Batch;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.memory.MemoryBudget;

/**
 * Takes a query's result. Called from the engine's threads, so no method may block. {@link #warn}
 * may be called at the same time as any other method. What comes after the end or a failure is to
 * be ignored.
 */
public interface ResultSink {
  /** Takes the next rows. It may throw a {@code SluiceException}, which fails the query with it. */
  void rows(Batch batch);

  /** Whether so much is unread that a source which can wait, such as a file, should. */
  boolean isCrowded();

  /** Called before any rows by a query that always waits for it, and so need not run far ahead. */
  default void crowdFrom(long bytes) {}

  /** Takes a warning for the reader. The engine caps their rate, but not their total. */
  void warn(String message);

  /** Called before any rows. A sink that keeps rows counts them in its query's account. */
  default void countIn(MemoryBudget.Account account) {}

  /**
   * Tells the reader of a resumable result that it has been given all its rows up to a position of
   * the subscription, which may be far past the last row that passed its filter.
   */
  default void passed(long position) {}

  void end();

  /** Ends the result with an error, which the reader sees after the rows given so far. */
  void fail(SluiceException error);
}
