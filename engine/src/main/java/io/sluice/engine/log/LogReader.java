package io.sluice.engine.log;

import io.sluice.connectors.intake.Problem;
import io.sluice.core.spi.SluiceException;

/** A query, as the logs that it follows see it. No method blocks, and any thread may call them. */
public interface LogReader {
  /** Says that one of its logs may have grown. */
  void wake();

  /** Whether it waits for something outside, for which its logs' writers should not. */
  default boolean isStalled() {
    return false;
  }

  /** Whether it has been on one entry for so long that events should queue up, and not wait. */
  default boolean isOverdue() {
    return false;
  }

  /** Says that a writer has found no room. */
  default void holdsWriterBack() {}

  /** Says that more than the usual has queued up for it. The caller holds locks. */
  default void queueGrew() {}

  /** Whether somebody waits for its rows, so that writers should wait for it. */
  default boolean isPrompt() {
    return true;
  }

  /** For a view, as {@link EventLog#hasRoom} of its changes: its readers hold its sources back. */
  default boolean readersHaveRoom() {
    return true;
  }

  /**
   * Whether it, and all that read it, would lose no more than open windows if time began afresh.
   */
  default boolean canBeginAfresh() {
    return true;
  }

  /** Says that the stream's time is about to begin afresh, and why. */
  default void beforeReset(String reason) {}

  void warn(String message);

  /** Tells of a problem that {@code sys.errors} has heard of. */
  void notice(Problem problem);

  /** Ends the query with an error, after the entries so far. */
  void fail(SluiceException error);

  /** Whether it waits for its client with no limit. Its files wait too, and its tables must not. */
  default boolean waitsForClient() {
    return false;
  }
}
