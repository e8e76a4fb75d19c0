package io.sluice.core.convert;

import io.sluice.core.batch.Values;
import io.sluice.core.spi.DataType;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Conversions to DATETIME, DATE and TIME, by one stream's format, unit and zone.
 *
 * @param givenUnit without one a number is milliseconds, but text of digits may also be a date
 * @param readsLater whether a local time that the zone's clocks show twice is the later instant
 */
public record Times(
    @Nullable TimestampPattern pattern, @Nullable Unit givenUnit, ZoneId zone, boolean readsLater)
    implements Serializable {
  /** What a number counts since 1970. */
  public enum Unit {
    S(3),
    MS(0),
    US(-3),
    NS(-6);

    private final int powerOfTen;

    Unit(int powerOfTen) {
      this.powerOfTen = powerOfTen;
    }
  }

  static final long MILLIS_PER_DAY = 86_400_000;
  private static final int MOST_DIGITS = 25;

  public Times(@Nullable TimestampPattern pattern, @Nullable Unit givenUnit, ZoneId zone) {
    this(pattern, givenUnit, zone, false);
  }

  /** These rules for the second pass through a repeated hour. */
  public Times later() {
    return new Times(pattern, givenUnit, zone, true);
  }

  /** Whether the epoch milliseconds are within the years 0001 to 9999. */
  public static boolean isDatetime(long millis) {
    return millis >= Values.FIRST_INSTANT && millis <= Values.LAST_INSTANT;
  }

  /** Whether it reads a value as the same instant that a CAST does, where both take it. */
  public boolean agreesWithCasts() {
    return pattern == null && unit() == Unit.MS && zone.normalized().equals(ZoneOffset.UTC);
  }

  /** A time as a number in the stream's unit, rounded down. */
  public long toNumber(long millis) {
    return switch (unit()) {
      case S -> Math.floorDiv(millis, 1_000);
      case MS -> millis;
      case US -> millis * 1_000;
      case NS -> millis * 1_000_000;
    };
  }

  /** The DATETIME of a number in the stream's unit. */
  public long toDatetime(long number) {
    long millis =
        switch (unit()) {
          case S -> TimeUnit.SECONDS.toMillis(number);
          case MS -> number;
          case US -> Math.floorDiv(number, 1_000);
          case NS -> Math.floorDiv(number, 1_000_000);
        };
    if (!isDatetime(millis)) {
      throw numberOutOfRange(number);
    }
    return millis;
  }

  /** The DATETIME of a number, a text or a {@code java.time} value. */
  public long toDatetime(Object value) {
    if (Numbers.isPrimitiveInteger(value)) {
      return toDatetime(((Number) value).longValue());
    }
    if (value instanceof Number) {
      return fromExact(value);
    }
    if (value instanceof String text) {
      String stripped = text.strip();
      if (Numbers.isNumeral(stripped) && (pattern == null || givenUnit != null)) {
        if (givenUnit == null && DateSpellings.isDateAsNumber(stripped)) {
          throw Mismatch.because(
              value,
              "may be a date or a count since 1970; write it as in 2024-03-02 14:05:10, or set"
                  + " TIMESTAMP_FORMAT or TIMESTAMP_UNIT");
        }
        return fromExact(value);
      }
      return inRange(instantOf(read(stripped)), value);
    }
    if (value instanceof Instant instant) {
      return inRange(instant, value);
    }
    if (value instanceof LocalDateTime local) {
      return inRange(instantOf(local.atZone(zone)), value);
    }
    if (value instanceof LocalDate date) {
      return inRange(date.atStartOfDay(zone).toInstant(), value);
    }
    throw Mismatch.of(value, DataType.DATETIME);
  }

  long toDate(Object value) {
    LocalDate date;
    if (value instanceof LocalDate given) {
      date = given;
    } else if (value instanceof String text) {
      String stripped = text.strip();
      // The pattern is for points in time, so a plain date beside them need not follow it.
      ZonedDateTime parsed =
          DateSpellings.isPlainDate(stripped) && (pattern == null || !fits(pattern, stripped))
              ? readSpelling(stripped)
              : read(stripped);
      if (!parsed
          .toInstant()
          .equals(parsed.toLocalDate().atStartOfDay(parsed.getZone()).toInstant())) {
        throw Mismatch.because(value, "has a time of day, which DATE would lose");
      }
      date = parsed.toLocalDate();
    } else {
      throw Mismatch.of(value, DataType.DATE);
    }
    return inRange(date.atStartOfDay(ZoneOffset.UTC).toInstant(), value) / MILLIS_PER_DAY;
  }

  static long toTime(Object value) {
    Optional<LocalTime> time =
        value instanceof LocalTime given
            ? Optional.of(given)
            : value instanceof String text ? DateSpellings.time(text.strip()) : Optional.empty();
    return TimeUnit.NANOSECONDS.toMillis(
        time.orElseThrow(() -> Mismatch.because(value, "is not a TIME such as 14:05:10"))
            .toNanoOfDay());
  }

  private Unit unit() {
    return givenUnit == null ? Unit.MS : givenUnit;
  }

  private Instant instantOf(ZonedDateTime time) {
    return (readsLater ? time.withLaterOffsetAtOverlap() : time).toInstant();
  }

  private boolean fits(TimestampPattern candidate, String text) {
    try {
      candidate.read(text, zone);
      return true;
    } catch (DateTimeException e) {
      return false;
    }
  }

  private ZonedDateTime read(String text) {
    if (pattern == null) {
      return readSpelling(text);
    }
    try {
      return pattern.read(text, zone);
    } catch (DateTimeException e) {
      throw Mismatch.because(text, "is not a date in TIMESTAMP_FORMAT='" + pattern.text() + "'");
    }
  }

  private ZonedDateTime readSpelling(String text) {
    return DateSpellings.dateTime(text, zone)
        .orElseThrow(
            () ->
                Mismatch.because(
                    text,
                    "is not a date such as 2024-03-02 14:05:10; for another spelling set"
                        + " TIMESTAMP_FORMAT, as in 'dd/MM/yyyy HH:mm:ss'"));
  }

  private long fromExact(Object value) {
    BigDecimal number = Numbers.exact(value, DataType.DATETIME);
    long digits = Narrowing.wholeDigits(number);
    // Rounding a number with a huge exponent would take for ever.
    if (number.signum() == 0 || digits < -MOST_DIGITS) {
      return number.signum() < 0 ? -1 : 0;
    }
    if (digits > MOST_DIGITS) {
      throw numberOutOfRange(value);
    }
    double millis =
        number.scaleByPowerOfTen(unit().powerOfTen).setScale(0, RoundingMode.FLOOR).doubleValue();
    if (millis < (double) Values.FIRST_INSTANT || millis > (double) Values.LAST_INSTANT) {
      throw numberOutOfRange(value);
    }
    return (long) millis;
  }

  private Mismatch numberOutOfRange(Object value) {
    return Mismatch.because(
        value,
        "is outside the years 0001 to 9999 with TIMESTAMP_UNIT='"
            + unit().name().toLowerCase(Locale.ROOT)
            + "'");
  }

  private static long inRange(Instant instant, Object value) {
    if (instant.isBefore(Instant.ofEpochMilli(Values.FIRST_INSTANT))
        || !instant.isBefore(Instant.ofEpochMilli(Values.LAST_INSTANT + 1))) {
      throw Mismatch.because(value, "is outside the years 0001 to 9999");
    }
    return instant.toEpochMilli();
  }
}
