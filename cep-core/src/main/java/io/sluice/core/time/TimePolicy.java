package io.sluice.core.time;

import java.io.Serializable;

/**
 * A stream's rules of time. Durations are in milliseconds.
 *
 * @param eventTime whether events carry their time; if not, the wall clock is their time and the
 *     CTI, and the other rules do not apply
 * @param ctiFrequency every how many events the CTI moves; 0 for never
 * @param ctiDelay how far the CTI stays behind the event that moves it; may be negative
 * @param maxFuture how far ahead of the wall clock an event may be, or {@link #OFF}
 * @param idleTimeout after how long with no event the CTI follows the wall clock's pace, or {@link
 *     #OFF}
 */
public record TimePolicy(
    boolean eventTime,
    long ctiFrequency,
    long ctiDelay,
    LatePolicy latePolicy,
    long maxFuture,
    long idleTimeout,
    EventModel eventModel)
    implements Serializable {
  public static final long OFF = Long.MAX_VALUE;

  public static final TimePolicy PROCESSING_TIME =
      new TimePolicy(false, 1, 0, LatePolicy.PASS, OFF, OFF, EventModel.POINT);

  /** Whether a query must drop the rows that an {@link Admission} marks late. */
  public boolean dropsLate(boolean queryUsesTime) {
    return queryUsesTime || latePolicy != LatePolicy.PASS;
  }
}
