package io.sluice.core.temporal;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.time.Duration;

/**
 * How far the wall clock may yet step back, and so how long a row must be kept after its last flip.
 * A leap ahead may be a fault that is about to be corrected, so for an hour it widens the margin.
 */
final class StepMargin {
  /** The host tells the time far more often than this, so a longer gap is a leap. */
  private static final long USUAL = Duration.ofMinutes(1).toMillis();

  private static final long DOUBT = Duration.ofHours(1).toMillis();

  private long leaps;
  private long doubtedUntil;

  void note(long from, long to) {
    long step = to - from;
    if (step > USUAL) {
      leaps += step;
      doubtedUntil = to + DOUBT;
    } else if (step < 0) {
      leaps = Math.max(0, leaps + step);
      doubtedUntil += step;
    } else if (to >= doubtedUntil) {
      leaps = 0;
    }
  }

  /** The clock is not expected to go back before this time. */
  long safeTime(long now) {
    return now - USUAL - leaps;
  }

  void write(StateWriter state) {
    state.writeLong(leaps);
    state.writeLong(doubtedUntil);
  }

  void read(StateReader state) {
    leaps = state.readLong();
    doubtedUntil = state.readLong();
  }
}
