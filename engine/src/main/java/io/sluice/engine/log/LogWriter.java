package io.sluice.engine.log;

import io.sluice.core.spi.SluiceException;
import io.sluice.engine.catalog.BaseStream;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What appends to an {@link EventLog}: a stream's feed, or a view. Any thread may call it. */
public interface LogWriter {
  /** Says that a reader that had no room has some again. */
  void resume();

  /** The stream as it is defined now; null for a view. */
  default @Nullable BaseStream stream() {
    return null;
  }

  /** The error for a reader that has taken so many events, if the next went for want of memory. */
  default SluiceException explainLoss(long event, SluiceException error) {
    return error;
  }

  /** Says that a cursor has closed. */
  default void readerLeft() {}

  /** Asks for an entry with this CTI as soon as the wall clock brings it. */
  default void wakeAt(long cti) {}

  /** Asks for an entry that says that the source is silent, if it is, for a reader that is new. */
  default void repeatSilence() {}

  /** Asks for a call of {@link EventLog#completeThrough} for all entries so far. */
  default void catchUp() {}

  /** Whether it waits for something outside. Its readers are woken when it begins to. */
  default boolean isStalled() {
    return false;
  }

  /** What it has yet to work through itself. */
  default long backlog() {
    return 0;
  }

  /** The partition of the source that holds the CTI back, if it has several. */
  default Optional<String> slowestPartition() {
    return Optional.empty();
  }
}
