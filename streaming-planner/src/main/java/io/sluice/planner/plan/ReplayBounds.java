package io.sluice.planner.plan;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/**
 * Which windows a query gives of an input that it replays from the middle of its history.
 *
 * @param completeFrom the input has every event that is alive at this time or later
 * @param askedFrom a window that has ended by this time is not asked for
 */
public record ReplayBounds(long completeFrom, long askedFrom) {
  /** Those of an input that has all its events. */
  public static final ReplayBounds NONE = new ReplayBounds(Long.MIN_VALUE, Long.MIN_VALUE);

  public static ReplayBounds read(StateReader state) {
    return new ReplayBounds(state.readLong(), state.readLong());
  }

  public void write(StateWriter state) {
    state.writeLong(completeFrom);
    state.writeLong(askedFrom);
  }
}
