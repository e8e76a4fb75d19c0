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
 * @param infersUnit whether a number that {@link Unit#of shows a unit} is read in that
 * @param readsLater whether a local time that the zone's clocks show twice is the later instant
 */
public record Times(
    @Nullable TimestampPattern pattern,
    @Nullable Unit givenUnit,
    boolean infersUnit,
    ZoneId zone,
    boolean readsLater)
    implements Serializable {
  /** What a number counts since 1970. */
  public enum Unit {
    S(3),
    MS(0),
    US(-3),
    NS(-6);

    /** The start of 2001 and the end of 2286, in seconds. */
    private static final double EARLIEST = 978_307_200;

    private static final double END = 10_003_564_800d;

    private final int powerOfTen;

    Unit(int powerOfTen) {
      this.powerOfTen = powerOfTen;
    }

    /** The unit in which the number is a time from 2001 to 2286. There is one at most. */
    public static Optional<Unit> of(double number) {
      return Optional.ofNullable(find(number));
    }

    private static @Nullable Unit find(double number) {
      if (number < END * 1e3) {
        return number >= EARLIEST * 1e3 ? MS : number >= EARLIEST && number < END ? S : null;
      }
      if (number < END * 1e6) {
        return number >= EARLIEST * 1e6 ? US : null;
      }
      return number >= EARLIEST * 1e9 && number < END * 1e9 ? NS : null;
    }

    /** A time as a count of this unit, rounded down. */
    public long count(long millis) {
      return switch (this) {
        case S -> Math.floorDiv(millis, 1_000);
        case MS -> millis;
        case US -> TimeUnit.MILLISECONDS.toMicros(millis);
        case NS -> TimeUnit.MILLISECONDS.toNanos(millis);
      };
    }
  }

  /** Those of a stream that gives no keys. */
  public static final Times DEFAULT = new Times(null, null, ZoneOffset.UTC);

  static final long MILLIS_PER_DAY = 86_400_000;
  private static final int MOST_DIGITS = 25;

  public Times(@Nullable TimestampPattern pattern, @Nullable Unit givenUnit, ZoneId zone) {
    this(pattern, givenUnit, givenUnit == null, zone, false);
  }

  /** These rules for the second pass through a repeated hour. */
  public Times later() {
    return new Times(pattern, givenUnit, infersUnit, zone, true);
  }

  /** These rules for numbers that a program inserts, whose unit is never inferred. */
  public Times withFixedUnit() {
    return new Times(pattern, givenUnit, false, zone, readsLater);
  }

  /** Whether the epoch milliseconds are within the years 0001 to 9999. */
  public static boolean isDatetime(long millis) {
    return millis >= Values.FIRST_INSTANT && millis <= Values.LAST_INSTANT;
  }

  /**
   * Whether it reads a value as the same instant that a CAST of an ANY does, where both take it.
   */
  public boolean agreesWithCasts() {
    return pattern == null && infersUnit && zone.normalized().equals(ZoneOffset.UTC);
  }

  /** A time as a number in the given or default unit, rounded down. */
  public long toNumber(long millis) {
    return unit().count(millis);
  }

  /** A time as a number to stand in place of a value, in that value's unit if it then reads so. */
  public long toNumber(long millis, @Nullable Object replaced) {
    Unit unit = unitOf(replaced);
    return unitOf((double) unit.count(millis)) == unit ? unit.count(millis) : toNumber(millis);
  }

  /** The unit in which the value is read, if it is a number. */
  public Unit unitOf(@Nullable Object value) {
    return value instanceof Number number ? unitOf(number.doubleValue()) : unit();
  }

  private static boolean hasNoSeparators(TimestampPattern candidate) {
    return candidate.text().chars().allMatch(Character::isLetter);
  }

  private Unit unitOf(double number) {
    Unit shown = infersUnit ? Unit.find(number) : null;
    return shown == null ? unit() : shown;
  }

  /** The DATETIME of a number in the stream's unit. */
  public long toDatetime(long number) {
    if (infersUnit
        && pattern != null
        && hasNoSeparators(pattern)
        && fits(pattern, Long.toString(number))) {
      return toDatetime(Long.toString(number));
    }
    if (infersUnit && DateSpellings.isSecondInDigits(number)) {
      throw Mismatch.because(
          number,
          "may be a date or a count since 1970; set TIMESTAMP_FORMAT='yyyyMMddHHmmss', or"
              + " TIMESTAMP_UNIT");
    }
    long millis =
        switch (unitOf((double) number)) {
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
    } else if (value instanceof Number number) {
      date = dateOfNumber(number);
    } else if (value instanceof String text
        && pattern == null
        && DateSpellings.isDayNumber(text.strip())) {
      date = LocalDate.ofEpochDay(Long.parseLong(text.strip()));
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

  /** Days since 1970, as change feeds send them, unless the pattern spells a date in digits. */
  private LocalDate dateOfNumber(Number number) {
    if (pattern != null && fits(pattern, number.toString())) {
      return LocalDate.ofEpochDay(toDate(number.toString()));
    }
    long days = Numbers.toInteger(number, DataType.BIGINT);
    if (!isDatetime(TimeUnit.DAYS.toMillis(days)) || DateSpellings.isJulianDay(days)) {
      throw Mismatch.because(number, "is not a DATE such as 2024-03-02, nor its days since 1970");
    }
    return LocalDate.ofEpochDay(days);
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
        number
            .scaleByPowerOfTen(unitOf(number).powerOfTen)
            .setScale(0, RoundingMode.FLOOR)
            .doubleValue();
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
