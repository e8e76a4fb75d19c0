package io.sluice.core.pattern;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.List;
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

  /** The state of one that is about to be given as it stands. It is never saved. */
  static final int TIMED_OUT = -2;

  static final long NO_ROW = -1;

  private static final long BYTES = 48;

  boolean isComplete() {
    return state == COMPLETE;
  }

  /** The same attempt where the row with the given number has become row 0. */
  Attempt from(long origin) {
    return new Attempt(state, start - origin, last - origin, labels, summary.from(origin));
  }

  /** The earliest last row of the complete ones, or {@link #NO_ROW}. */
  static long earliestEnd(List<Attempt> attempts) {
    long earliest = NO_ROW;
    for (int i = 0; i < attempts.size(); i++) {
      Attempt attempt = attempts.get(i);
      if (attempt.isComplete() && (earliest == NO_ROW || attempt.last < earliest)) {
        earliest = attempt.last;
      }
    }
    return earliest;
  }

  /** Those with one start are taken to share all but the last run of their labels. */
  static long bytes(List<Attempt> attempts) {
    long bytes = BYTES * (attempts.size() + 1);
    long start = NO_ROW;
    for (int i = 0; i < attempts.size(); i++) {
      Attempt attempt = attempts.get(i);
      bytes += attempt.summary.bytes();
      if (attempt.labels != null) {
        bytes += Labels.BYTES_PER_RUN * (attempt.start == start ? 1 : attempt.labels.runs);
      }
      start = attempt.start;
    }
    return bytes;
  }

  static void write(List<Attempt> attempts, Tracker tracker, StateWriter state) {
    state.writeInt(attempts.size());
    for (Attempt attempt : attempts) {
      state.writeInt(attempt.state);
      state.writeLong(attempt.start);
      state.writeLong(attempt.last);
      Labels.write(attempt.labels, state);
      tracker.write(attempt.summary, state);
    }
  }

  static List<Attempt> read(Tracker tracker, StateReader state) {
    List<Attempt> attempts = new ArrayList<>();
    for (int left = state.readInt(); left > 0; left--) {
      attempts.add(
          new Attempt(
              state.readInt(),
              state.readLong(),
              state.readLong(),
              Labels.read(state),
              tracker.read(state)));
    }
    return attempts;
  }
}
