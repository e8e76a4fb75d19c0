package io.sluice.core.convert;

import java.io.Serializable;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A {@code TIMESTAMP_FORMAT}: a Java pattern, read the way its writer meant it. */
public record TimestampPattern(String text, DateTimeFormatter formatter) implements Serializable {
  private static final Pattern QUOTED = Pattern.compile("'[^']*'");
  private static final Pattern QUOTED_OR_MISLEADING = Pattern.compile("'[^']*'|[YyDT]");
  private static final Pattern TIME_OF_DAY = Pattern.compile("[HhKkmsS]");
  private static final ZonedDateTime SAMPLE =
      ZonedDateTime.of(2024, 11, 23, 14, 35, 46, 0, ZoneOffset.UTC);

  /** Empty unless the pattern is valid and gives a whole date, and a whole time if any. */
  public static Optional<TimestampPattern> parse(String text) {
    String letters = QUOTED.matcher(text).replaceAll("");
    String pattern =
        QUOTED_OR_MISLEADING
            .matcher(text)
            .replaceAll(match -> Matcher.quoteReplacement(meant(match.group(), letters)));
    try {
      DateTimeFormatter formatter =
          new DateTimeFormatterBuilder()
              .parseCaseInsensitive()
              .appendPattern(pattern)
              .toFormatter(Locale.US)
              .withResolverStyle(ResolverStyle.STRICT);
      TemporalAccessor sample = formatter.parse(formatter.format(SAMPLE));
      boolean whole =
          sample.query(TemporalQueries.localDate()) != null
              && (sample.query(TemporalQueries.localTime()) != null
                  || !TIME_OF_DAY.matcher(letters).find());
      return whole ? Optional.of(new TimestampPattern(text, formatter)) : Optional.empty();
    } catch (IllegalArgumentException | DateTimeException e) {
      return Optional.empty();
    }
  }

  ZonedDateTime read(String value, ZoneId defaultZone) {
    TemporalAccessor parsed = resolve(value);
    LocalTime time = parsed.query(TemporalQueries.localTime());
    ZoneId zone = parsed.query(TemporalQueries.zone());
    ZoneOffset offset = parsed.query(TemporalQueries.offset());
    ZonedDateTime read =
        ZonedDateTime.ofLocal(
            LocalDate.from(parsed).atTime(time == null ? LocalTime.MIDNIGHT : time),
            zone == null ? defaultZone : zone,
            offset);
    // A written offset leaves no choice in a repeated hour.
    return offset == null ? read : read.withFixedOffsetZone();
  }

  /** Only Java's smart style takes 24:00, but it would also make 28 February of the 30th. */
  private TemporalAccessor resolve(String value) {
    try {
      return formatter.parse(value);
    } catch (DateTimeException refusal) {
      TemporalAccessor written = formatter.parseUnresolved(value, new ParsePosition(0));
      if (written == null
          || !written.isSupported(ChronoField.HOUR_OF_DAY)
          || written.getLong(ChronoField.HOUR_OF_DAY) != 24) {
        throw refusal;
      }
      TemporalAccessor next = formatter.withResolverStyle(ResolverStyle.SMART).parse(value);
      if (written.isSupported(ChronoField.DAY_OF_MONTH)
          && written.getLong(ChronoField.DAY_OF_MONTH)
              != LocalDate.from(next).minusDays(1).getDayOfMonth()) {
        throw refusal;
      }
      return next;
    }
  }

  /** A formatter cannot be serialized, so the pattern is parsed again. */
  Object writeReplace() {
    return new Written(text);
  }

  /** A formatter equals only itself. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TimestampPattern pattern && text.equals(pattern.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  private record Written(String text) implements Serializable {
    Object readResolve() {
      return parse(text).orElseThrow();
    }
  }

  // To Java, Y is the year of the week, y needs an era, D is the day of the year and T is an error.
  private static String meant(String symbol, String letters) {
    return switch (symbol) {
      case "Y", "y" -> "u";
      case "D" -> letters.contains("M") ? "d" : "D";
      case "T" -> "'T'";
      default -> symbol;
    };
  }
}
