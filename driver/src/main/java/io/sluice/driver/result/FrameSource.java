package io.sluice.driver.result;

import io.sluice.driver.frame.Frame;
import java.sql.SQLException;
import java.sql.SQLWarning;
import org.jspecify.annotations.Nullable;

/** Where a result set gets its rows. */
public interface FrameSource {
  /**
   * The next rows, blocking until there are some; null at the clean end.
   *
   * @param fetchSize the most rows to take from the gateway at a time; 0 for no limit
   */
  @Nullable Frame next(int fetchSize) throws SQLException;

  /** Whether {@link #next} may wait without end. */
  default boolean isContinuous() {
    return false;
  }

  /** Throws if the query was cancelled, which also ends the reading of rows already here. */
  default void checkNotStopped() throws SQLException {}

  /** The warnings so far, where {@code rowsInHand} tells that the reader is in mid frame. */
  default @Nullable SQLWarning warnings(boolean rowsInHand) {
    return null;
  }

  default void clearWarnings() {}

  /** Frees the query, and wakes a thread that is blocked in {@link #next}. */
  default void close() {}
}
