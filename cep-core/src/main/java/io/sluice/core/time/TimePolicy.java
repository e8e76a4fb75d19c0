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
 * @param live whether events come as they happen, so that none moves the CTI past the wall clock
 * @param silence after how long with no event a partition, or the stream as one of a query's
 *     inputs, follows the others; or {@link #OFF}
 */
public record TimePolicy(
    boolean eventTime,
    long ctiFrequency,
    long ctiDelay,
    LatePolicy latePolicy,
    long maxFuture,
    long idleTimeout,
    EventModel eventModel,
    boolean live,
    long silence)
    implements Serializable {
  public static final long OFF = Long.MAX_VALUE;

  public static final TimePolicy PROCESSING_TIME =
      new TimePolicy(false, 1, 0, LatePolicy.PASS, OFF, OFF, EventModel.POINT);

  /**
   * Processing time on a live source, whose silence tells of that of the streams derived from it.
   */
  public static TimePolicy liveProcessingTime(long silence) {
    return new TimePolicy(false, 1, 0, LatePolicy.PASS, OFF, OFF, EventModel.POINT, true, silence);
  }

  /** For events that do not come from a live source. */
  public TimePolicy(
      boolean eventTime,
      long ctiFrequency,
      long ctiDelay,
      LatePolicy latePolicy,
      long maxFuture,
      long idleTimeout,
      EventModel eventModel) {
    this(
        eventTime,
        ctiFrequency,
        ctiDelay,
        latePolicy,
        maxFuture,
        idleTimeout,
        eventModel,
        false,
        idleTimeout);
  }

  /** How far behind the wall clock the CTI is taken to be, if it is idle before its first event. */
  long idleLag() {
    return idleTimeout + ctiDelay;
  }

  /** How far a silent partition stays behind the wall clock, for an event that is on its way. */
  public long grace() {
    return live ? FutureEvents.GRACE_MILLIS : 0;
  }

  /** Whether no query sees the rows that an {@link Admission} has as late. */
  public boolean dropsLate() {
    return latePolicy != LatePolicy.PASS;
  }

  /** Whether an event in order can be ahead of the CTI. */
  public boolean delaysCti() {
    return eventTime && (ctiDelay > 0 || ctiFrequency != 1);
  }
}
