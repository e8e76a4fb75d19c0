package io.sluice.driver.value;

import io.sluice.driver.frame.ValueKind;
import java.sql.Date;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.util.Calendar;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Dates and times. A DATETIME is an instant, and is split into date and time in UTC. */
public final class Temporals {
  private static final DateTimeFormatter DATETIME_TEXT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS", Locale.ROOT);
  private static final DateTimeFormatter TIME_TEXT =
      DateTimeFormatter.ofPattern("HH:mm:ss.SSS", Locale.ROOT);
  private static final DateTimeFormatter ISO_WITH_ANY_OFFSET = DateTimeFormatter.ISO_DATE_TIME;

  private Temporals() {}

  /** The zone in which a {@link Date} or a {@link Time} shows its fields. */
  public static ZoneId zoneOf(@Nullable Calendar calendar) {
    return calendar == null ? ZoneId.systemDefault() : calendar.getTimeZone().toZoneId();
  }

  public static LocalDate localDate(Date date, @Nullable Calendar calendar) {
    return calendar == null
        ? date.toLocalDate()
        : LocalDate.ofInstant(Instant.ofEpochMilli(millisOf(date)), zoneOf(calendar));
  }

  public static LocalTime localTime(Time time, @Nullable Calendar calendar) {
    return LocalTime.ofInstant(Instant.ofEpochMilli(millisOf(time)), zoneOf(calendar));
  }

  public static Date sqlDate(LocalDate date, @Nullable Calendar calendar) {
    return calendar == null
        ? Date.valueOf(date)
        : new Date(date.atStartOfDay(zoneOf(calendar)).toInstant().toEpochMilli());
  }

  public static Time sqlTime(LocalTime time, @Nullable Calendar calendar) {
    return new Time(
        time.atDate(LocalDate.EPOCH).atZone(zoneOf(calendar)).toInstant().toEpochMilli());
  }

  /** The instant that an object names, if it names one. */
  static Optional<Instant> instantOf(Object value) {
    if (value instanceof Instant instant) {
      return Optional.of(instant);
    }
    if (value instanceof Timestamp timestamp) {
      return Optional.of(timestamp.toInstant());
    }
    if (value instanceof OffsetDateTime dateTime) {
      return Optional.of(dateTime.toInstant());
    }
    if (value instanceof ZonedDateTime dateTime) {
      return Optional.of(dateTime.toInstant());
    }
    if (value instanceof LocalDateTime dateTime) {
      return Optional.of(dateTime.toInstant(ZoneOffset.UTC));
    }
    if (value instanceof Calendar calendar) {
      return Optional.of(calendar.toInstant());
    }
    return value instanceof java.util.Date date && !(date instanceof Date || date instanceof Time)
        ? Optional.of(date.toInstant())
        : Optional.empty();
  }

  /** A DATETIME, DATE or TIME value as a date and time in UTC. */
  static LocalDateTime dateTime(long value, ValueKind kind) {
    return kind == ValueKind.DATE
        ? LocalDate.ofEpochDay(value).atStartOfDay()
        : LocalDateTime.ofInstant(Instant.ofEpochMilli(value), ZoneOffset.UTC);
  }

  static String text(long value, ValueKind kind) {
    DateTimeFormatter format =
        switch (kind) {
          case DATE -> DateTimeFormatter.ISO_LOCAL_DATE;
          case TIME -> TIME_TEXT;
          default -> DATETIME_TEXT;
        };
    return format.format(dateTime(value, kind));
  }

  /** Reads an ISO 8601 date, or a date and time with a T or a space, as a date and time in UTC. */
  static LocalDateTime parse(String text) {
    String iso = text.strip().replace(' ', 'T');
    if (!iso.contains("T")) {
      return LocalDate.parse(iso).atStartOfDay();
    }
    var parsed = ISO_WITH_ANY_OFFSET.parse(iso);
    return parsed.isSupported(ChronoField.INSTANT_SECONDS)
        ? LocalDateTime.ofInstant(Instant.from(parsed), ZoneOffset.UTC)
        : LocalDateTime.from(parsed);
  }

  @SuppressWarnings("JavaUtilDate") // JDBC's date and time have no other exact accessor.
  private static long millisOf(java.util.Date date) {
    return date.getTime();
  }
}
