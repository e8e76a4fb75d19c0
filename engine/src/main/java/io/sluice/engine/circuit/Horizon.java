package io.sluice.engine.circuit;

import com.google.common.math.LongMath;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.time.WallClock;
import io.sluice.engine.journal.Retention;

/** How far the retention of a view has come. Its measure is a time, or else a number of rows. */
final class Horizon {
  private static final long NONE = Long.MIN_VALUE;

  private final Retention retention;
  private final boolean byTime;
  private long latest = NONE;

  /** It moves only between pieces of work, so that all operators see one. */
  private volatile long passed = NONE;

  /** What had passed when it was saved, perhaps under a shorter retention. That stays expired. */
  private long floor = NONE;

  /** The wall time of the rows that it sees now, if their times are the wall clock's. */
  private long present = Long.MAX_VALUE;

  Horizon(Retention retention, boolean byTime) {
    this.retention = retention;
    this.byTime = byTime;
  }

  /** The time just after that of the last row that may have expired. Safe on any thread. */
  long expiredUntil() {
    if (byTime) {
      return passed == NONE ? NONE : passed + 1;
    }
    return passed > 0 ? Long.MAX_VALUE : NONE;
  }

  /** What is at or before this has expired. */
  long passed() {
    return passed;
  }

  boolean hasPassed(Column times, int row) {
    return passed != NONE && !times.isNull(row) && ((LongColumn) times).values()[row] <= passed;
  }

  /** From now on a time after this one counts as this one, so that a fast clock expires nothing. */
  void limitTo(long wallTime) {
    present = wallTime;
  }

  void see(Column times, int row) {
    if (!times.isNull(row)) {
      latest = Math.max(latest, Math.min(((LongColumn) times).values()[row], present));
    }
  }

  /** The measure of a row that only enters. It never falls, so rows leave as they entered. */
  long enter(long time) {
    latest = byTime ? Math.max(latest, Math.min(time, present)) : Math.max(latest, 0) + 1;
    return latest;
  }

  /** Catches up with what it has seen, and says whether it has moved. */
  boolean advance(WallClock clock) {
    long before = passed;
    if (latest != NONE && !retention.equals(Retention.ALL)) {
      long next =
          LongMath.saturatedSubtract(
              latest, retention.hasAge() ? retention.millis() : retention.events());
      if (retention.hasAge() && present != Long.MAX_VALUE) {
        // Only after a step of the wall clock is this the lower one.
        next = Math.min(next, retention.earliest(clock));
      }
      passed = Math.max(floor, next);
    }
    return passed != before;
  }

  void reset() {
    latest = NONE;
    passed = NONE;
    floor = NONE;
  }

  void write(StateWriter state) {
    state.writeLong(latest);
    state.writeLong(passed);
  }

  void read(StateReader state) {
    latest = state.readLong();
    floor = state.readLong();
    passed = floor;
  }
}
