package io.sluice.core.convert;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The spellings that need no pattern because they can be read in only one way. */
final class DateSpellings {
  private static final String DATE = "(?<year>\\d{4})[-/.](?<month>\\d\\d?)[-/.](?<day>\\d\\d?)";
  private static final String TIME =
      "(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?"
          + "(?: ?(?<half>[AP]M))?";
  private static final String OFFSET =
      "(?<offset>Z|UTC|GMT|[-+]\\d\\d(?::?\\d\\d)?)(?:\\[[\\w/+-]+])?";

  private static final Pattern PLAIN_DATE = Pattern.compile(DATE);
  private static final Pattern PLAIN_TIME = Pattern.compile(TIME, Pattern.CASE_INSENSITIVE);
  private static final Pattern DATE_TIME =
      Pattern.compile(
          DATE + "(?:[T ]" + TIME + "(?: ?" + OFFSET + ")?)?", Pattern.CASE_INSENSITIVE);
  private static final Pattern COMPACT_DATE =
      Pattern.compile("(19|20)\\d\\d(0[1-9]|1[0-2])(0[1-9]|[12]\\d|3[01])(\\d{4}|\\d{6})?");

  private static final Pattern SPREADSHEET_DAYS = Pattern.compile("[3-5]\\d{4}\\.\\d+");

  private static final Pattern DAY_NUMBER =
      Pattern.compile("(?!(19|20)\\d\\d$)(-?[1-9]\\d{0,3}|-?[12]\\d{4}|0)");
  private static final Pattern END_OF_DAY =
      Pattern.compile("(?<=[Tt ])24(?=:00(:00([.,]0+)?)?+(?![\\d:.,]| ?[AaPp]))");
  private static final int NANO_DIGITS = 9;

  /** How programs write a time, with 0 for any digit and T also for a space. */
  private static final String USUAL = "0000-00-00T00:00:00";

  private DateSpellings() {}

  static boolean isPlainDate(String text) {
    return PLAIN_DATE.matcher(text).matches();
  }

  /** Whether a number looks like a date, as 20240302 does, or a spreadsheet's 45353.5. */
  static boolean isDateAsNumber(String text) {
    return COMPACT_DATE.matcher(text).matches() || SPREADSHEET_DAYS.matcher(text).matches();
  }

  /** Whether the number is as large as 20240302140510, which in milliseconds is after 2500. */
  static boolean isSecondInDigits(long number) {
    return number >= 19_000_101_000_000L && number < 21_000_101_000_000L;
  }

  /** Whether the text is days since 1970, and cannot be a year or a spreadsheet's day number. */
  static boolean isDayNumber(String text) {
    return DAY_NUMBER.matcher(text).matches();
  }

  /** Whether the number is a day of our time as SQLite and astronomers count them. */
  static boolean isJulianDay(long number) {
    return number >= 2_400_000 && number < 2_500_000;
  }

  /** ISO 8601, and its near relatives that also begin with the year. */
  static Optional<ZonedDateTime> dateTime(String text, ZoneId defaultZone) {
    try {
      return Optional.ofNullable(readUsual(text, defaultZone)).or(() -> readAny(text, defaultZone));
    } catch (DateTimeException e) {
      return endOfDay(text, defaultZone);
    }
  }

  /** A date with the time 24:00, which is the start of the next day. */
  static Optional<ZonedDateTime> endOfDay(String text, ZoneId defaultZone) {
    Matcher hour = END_OF_DAY.matcher(text);
    return hour.find()
        ? dateTime(hour.replaceFirst("00"), defaultZone)
            .map(start -> start.toLocalDate().plusDays(1).atStartOfDay(start.getZone()))
        : Optional.empty();
  }

  static Optional<LocalTime> time(String text) {
    Matcher match = PLAIN_TIME.matcher(text);
    try {
      return match.matches() ? Optional.of(timeOf(match)) : Optional.empty();
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }

  /** Null unless the text is {@link #USUAL}, perhaps with a fraction and a Z. Needs no regex. */
  private static @Nullable ZonedDateTime readUsual(String text, ZoneId defaultZone) {
    if (!startsAsUsual(text)) {
      return null;
    }
    int fraction = USUAL.length() + 1;
    int end =
        text.startsWith(".", USUAL.length()) ? Numbers.afterDigits(text, fraction) : USUAL.length();
    boolean utc = text.startsWith("Z", end);
    if (end == fraction || end > fraction + NANO_DIGITS || text.length() != (utc ? end + 1 : end)) {
      return null;
    }
    int nanos = 0;
    for (int index = fraction; index < fraction + NANO_DIGITS; index++) {
      nanos = 10 * nanos + (index < end ? text.charAt(index) - '0' : 0);
    }
    return ZonedDateTime.of(
        100 * pair(text, 0) + pair(text, 2),
        pair(text, 5),
        pair(text, 8),
        pair(text, 11),
        pair(text, 14),
        pair(text, 17),
        nanos,
        utc ? ZoneOffset.UTC : defaultZone);
  }

  private static boolean startsAsUsual(String text) {
    boolean fits = text.length() >= USUAL.length();
    for (int index = 0; fits && index < USUAL.length(); index++) {
      char wanted = USUAL.charAt(index);
      char found = text.charAt(index);
      fits =
          wanted == '0'
              ? found >= '0' && found <= '9'
              : found == wanted || (wanted == 'T' && found == ' ');
    }
    return fits;
  }

  private static int pair(String digits, int index) {
    return 10 * (digits.charAt(index) - '0') + digits.charAt(index + 1) - '0';
  }

  private static Optional<ZonedDateTime> readAny(String text, ZoneId defaultZone) {
    Matcher match = DATE_TIME.matcher(text);
    if (!match.matches()) {
      return Optional.empty();
    }
    LocalDate date =
        LocalDate.of(number(match, "year"), number(match, "month"), number(match, "day"));
    LocalTime time = match.group("hour") == null ? LocalTime.MIDNIGHT : timeOf(match);
    String offset = match.group("offset");
    ZoneId zone = offset == null ? defaultZone : ZoneId.of(offset.toUpperCase(Locale.ROOT));
    return Optional.of(ZonedDateTime.of(date, time, zone));
  }

  private static LocalTime timeOf(Matcher match) {
    int hour = number(match, "hour");
    String half = match.group("half");
    if (half != null) {
      ChronoField.CLOCK_HOUR_OF_AMPM.checkValidValue(hour);
      hour = hour % 12 + (half.equalsIgnoreCase("PM") ? 12 : 0);
    }
    String fraction = match.group("fraction");
    int nanos =
        fraction == null
            ? 0
            : Integer.parseInt(fraction + "0".repeat(NANO_DIGITS - fraction.length()));
    return LocalTime.of(hour, number(match, "minute"), number(match, "second"), nanos);
  }

  private static int number(Matcher match, String group) {
    String digits = match.group(group);
    return digits == null ? 0 : Integer.parseInt(digits);
  }
}
