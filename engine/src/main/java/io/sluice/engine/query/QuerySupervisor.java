package io.sluice.engine.query;

import io.sluice.connectors.intake.Problem;
import io.sluice.core.operator.Operator;

/** Looks after a query that has no client. Called on the query's task. */
public interface QuerySupervisor {
  /** That of a client's query. */
  QuerySupervisor NONE = new QuerySupervisor() {};

  /** Whether the query is to take no events for now. */
  default boolean isPaused() {
    return false;
  }

  /** Whether it waits for something outside, for which its streams should not. */
  default boolean isWaiting() {
    return false;
  }

  /**
   * Called between two entries, when all rows so far have been given and the state can be saved.
   *
   * @param worked the number of the last entry that it has worked through in this run, or 0
   */
  default void reached(long worked) {}

  /** Called before each batch of the rows that its views had when it began. */
  default void takesFirstRows() {}

  /** Whether anything reads the changes of a view. */
  default boolean isRead() {
    return true;
  }

  /** Whether a reader needs each step of a view's time, so that none may be skipped. */
  default boolean passesTimeOn() {
    return false;
  }

  /** The lowest CTI of a view that a reader waits for. */
  default long wantedCti() {
    return Operator.NO_DEADLINE;
  }

  /** As {@link LogReader#readersHaveRoom}. Safe on any thread. */
  default boolean readersHaveRoom() {
    return true;
  }

  /** As {@link LogReader#canBeginAfresh}, of those that read a view's time. Safe on any thread. */
  default boolean readersCanBeginAfresh() {
    return true;
  }

  /** Called when the query has begun to wait for something outside. Safe on any thread. */
  default void stalled() {}

  /**
   * Begins to save the state of a query that must stop through no fault of its own, and says
   * whether it does. If so it runs {@code stop} soon. Safe on any thread, and does not block.
   */
  default boolean setAside(Runnable stop) {
    return false;
  }

  /** Told of every message or row that the query loses, on any thread. */
  default void lost(Problem problem) {}

  /** The rows that it has yet to write, which count as backlog. Safe on any thread. */
  default long unwritten() {
    return 0;
  }

  /** What it holds for the query, which counts as its state. */
  default long heldBytes() {
    return 0;
  }

  /** Frees what {@link #heldBytes} counts. Called on the task of a query that has stopped. */
  default void dropHeld() {}
}
