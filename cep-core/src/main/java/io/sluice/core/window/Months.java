package io.sluice.core.window;

import java.time.Duration;
import java.time.LocalDate;
import java.time.temporal.ChronoField;

/**
 * Counts calendar months from an origin. All times are milliseconds on one clock. A month that
 * lacks the origin's day has its last day in its place.
 */
public final class Months {
  /** No month is longer. */
  static final long LONGEST = Duration.ofDays(31).toMillis();

  private static final long DAY = Duration.ofDays(1).toMillis();
  private static final long LAST_DAY = Long.MAX_VALUE / DAY / 2;

  private Months() {}

  /** The time that many months after the origin. It stays far from overflow. */
  public static long plus(long origin, long months) {
    long day = dateOf(origin).plusMonths(months).toEpochDay();
    return Math.max(-LAST_DAY, Math.min(day, LAST_DAY)) * DAY + Math.floorMod(origin, DAY);
  }

  /** The most months that {@link #plus} can add to the origin without passing the time. */
  public static long between(long origin, long time) {
    long months =
        dateOf(time).getLong(ChronoField.PROLEPTIC_MONTH)
            - dateOf(origin).getLong(ChronoField.PROLEPTIC_MONTH);
    return plus(origin, months) > time ? months - 1 : months;
  }

  /** The last time at or before the given one that is a whole number of strides from the origin. */
  public static long floor(long time, long stride, long origin) {
    return plus(origin, Math.floorDiv(between(origin, time), stride) * stride);
  }

  private static LocalDate dateOf(long time) {
    return LocalDate.ofEpochDay(Math.floorDiv(time, DAY));
  }
}
