package io.sluice.core.time;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/**
 * The events of a live source that are ahead of the wall clock. They wait for their time: the other
 * events move the CTI meanwhile, and only if those stay away does it follow the wall clock up to
 * the latest that waits. So a fast clock makes nobody late, and a slow gateway stalls nothing.
 */
final class FutureEvents {
  /** How far a right clock may be off, and how long an event may be on its way. */
  static final long GRACE_MILLIS = 1000;

  /** An older event is from a slow clock or an upload, and is no reason to wait. */
  private static final long CURRENT_MILLIS = 60_000;

  private long latest = CtiClock.NONE;

  /** A monotonic time, or NONE until the first event or tick. */
  private long heldUntil = CtiClock.NONE;

  /** How close to the wall clock the other events have come. */
  private long leastLag = Long.MAX_VALUE;

  static boolean isCurrent(long time, Moment now) {
    return time >= now.wall() - CURRENT_MILLIS;
  }

  long latest() {
    return latest;
  }

  void add(long time) {
    latest = Math.max(latest, time);
  }

  /** Leaves the CTI to the other events while they are current, or are a backlog that shrinks. */
  void yieldTo(long time, Moment now) {
    long lag = now.wall() - time;
    if (isCurrent(time, now) || lag < leastLag - GRACE_MILLIS) {
      leastLag = lag;
      heldUntil = now.monotonic() + GRACE_MILLIS;
    }
  }

  /** Gives a backlog the time to begin, after the source was away. */
  void restart() {
    heldUntil = CtiClock.NONE;
    leastLag = Long.MAX_VALUE;
  }

  /** The time that they have brought the source to, or NONE. */
  long reached(Moment now) {
    return now.monotonic() < heldUntil(now)
        ? CtiClock.NONE
        : Math.min(latest, now.wall() - GRACE_MILLIS);
  }

  /** The monotonic time at which they reach a time, or all have had theirs. */
  long dueAt(long time, Moment now) {
    return Math.max(heldUntil(now), now.monotonicOf(Math.min(time, latest) + GRACE_MILLIS));
  }

  void writeTimers(StateWriter state) {
    state.writeLong(heldUntil);
    state.writeLong(leastLag);
  }

  void readTimers(StateReader state) {
    heldUntil = state.readLong();
    leastLag = state.readLong();
  }

  private long heldUntil(Moment now) {
    if (heldUntil == CtiClock.NONE) {
      heldUntil = now.monotonic() + GRACE_MILLIS;
    }
    return heldUntil;
  }
}
