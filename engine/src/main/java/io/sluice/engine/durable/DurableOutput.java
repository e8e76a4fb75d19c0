package io.sluice.engine.durable;

import io.sluice.connectors.intake.Problem;
import io.sluice.core.batch.Batch;
import io.sluice.core.spi.SluiceException;
import java.util.Optional;

/**
 * Where the rows of a view or a standing query go. Called on the query's task, except where it
 * says.
 */
interface DurableOutput {
  void rows(Batch batch);

  /** Whether the query should give it no more for now. It wakes the query when that changes. */
  boolean isCrowded();

  /** Says that the rows so far are all that the entries up to this number give. */
  default void seal(long entry) {}

  /**
   * Takes what its checkpoint says, before it gets any row. If it begins {@code anew}, it forgets
   * what an earlier run has written.
   */
  default void restore(Written saved, boolean anew) {}

  /** For a checkpoint that counts once all rows so far are safe. */
  default Written written() {
    return Written.NOTHING;
  }

  /** Runs an action, on a thread that may wait for the disk, once all rows so far are safe. */
  void afterRows(Runnable action);

  /** Called by such an action that has saved a checkpoint. */
  default void checkpointed() {}

  /** Safe on any thread. */
  default void lost(Problem problem) {}

  /** Safe on any thread. */
  default void setPaused(boolean paused) {}

  default long heldBytes() {
    return 0;
  }

  /** Frees the rows of an entry that will never be sealed. */
  void dropHeld();

  /** The rows that it has been given and has yet to write. Safe on any thread. */
  default long unwritten() {
    return 0;
  }

  /** Why it cannot take rows. Safe on any thread. */
  default Optional<Trouble> trouble() {
    return Optional.empty();
  }

  /** Safe on any thread. */
  void close(SluiceException reason);

  /** What keeps an output from taking rows, and whether it tries again by itself. */
  record Trouble(String reason, boolean retried) {}
}
