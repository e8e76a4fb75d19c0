package io.sluice.engine.subscription;

import java.util.Optional;

/** The query that writes a subscription's rows. Any thread may call it. */
public interface Producer {
  /** That of a subscription whose query has not been started. */
  Producer NONE = new Producer() {};

  /** Waits a few seconds at most until the rows of all events so far are stored. */
  default void awaitWritten() {}

  /** Why no rows come for now. */
  default Optional<String> problem() {
    return Optional.empty();
  }
}
