package io.sluice.core.pattern;

import org.jspecify.annotations.Nullable;

/**
 * A partial match, or a complete one that waits for those that are preferred to it.
 *
 * @param state that of the automaton, or {@link #COMPLETE}
 * @param start the number of its first row in the partition
 * @param last that of its last row; the start if it has none
 * @param labels absent if it has no rows
 * @param summary what the conditions can read of its rows
 */
record Attempt(int state, long start, long last, @Nullable Labels labels, Tracker.Summary summary) {
  static final int COMPLETE = -1;

  boolean isComplete() {
    return state == COMPLETE;
  }
}
