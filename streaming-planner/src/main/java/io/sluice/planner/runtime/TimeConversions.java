package io.sluice.planner.runtime;

import com.google.common.collect.ImmutableMap;
import io.sluice.core.convert.Casts;
import io.sluice.core.convert.Mismatch;
import io.sluice.core.convert.Times;
import io.sluice.core.convert.TimestampPattern;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** CONVERT_TZ, and one TO_TIMESTAMP of a program. */
public final class TimeConversions {
  private static final Times SECONDS = new Times(null, Times.Unit.S, ZoneOffset.UTC);

  /** What only a pattern in SQL's own letters has. */
  private static final Pattern SQL_ONLY = Pattern.compile("(?i)HH24|HH12|MI|MON");

  private static final Map<String, String> JAVA_LETTERS =
      ImmutableMap.<String, String>builder()
          .put("HH24", "HH")
          .put("HH12", "hh")
          .put("HH", "hh")
          .put("MI", "mm")
          .put("SS", "ss")
          .put("MS", "SSS")
          .put("FF3", "SSS")
          .put("US", "SSSSSS")
          .put("FF6", "SSSSSS")
          .put("MONTH", "MMMM")
          .put("MON", "MMM")
          .put("MM", "MM")
          .put("DDD", "DDD")
          .put("DD", "dd")
          .put("DY", "EEE")
          .put("AM", "a")
          .put("PM", "a")
          .put("TZH:TZM", "XXX")
          .put("TZH", "X")
          .buildOrThrow();

  private static final Pattern SQL_LETTERS =
      Pattern.compile("(?i)\"[^\"]*\"|" + String.join("|", JAVA_LETTERS.keySet()));

  private String pattern = "";
  private String zone = "";
  private @Nullable Times times;

  /** What the clocks of one zone show when those of another show this, both written as UTC. */
  public static long shifted(long millis, String from, String to) {
    long shifted =
        LocalDateTime.ofInstant(Instant.ofEpochMilli(millis), ZoneOffset.UTC)
            .atZone(zone(from))
            .withZoneSameInstant(zone(to))
            .toLocalDateTime()
            .toInstant(ZoneOffset.UTC)
            .toEpochMilli();
    return Casts.instant(shifted);
  }

  public static long fromSecondsOrText(Object value) {
    try {
      return SECONDS.toDatetime(value);
    } catch (Mismatch mismatch) {
      throw DynamicValues.misfit(
          Casts.describe(value)
              + " is neither seconds since 1970 nor a time such as '2024-03-02 14:05:10';"
              + " TIMESTAMP_MILLIS takes milliseconds, and a second argument a pattern");
    }
  }

  /** The zone is that of a text which names none. */
  public long parse(String text, String wantedPattern, String wantedZone) {
    if (times == null || !pattern.equals(wantedPattern) || !zone.equals(wantedZone)) {
      times = new Times(pattern(wantedPattern), null, zone(wantedZone));
      pattern = wantedPattern;
      zone = wantedZone;
    }
    try {
      return times.toDatetime(text);
    } catch (Mismatch mismatch) {
      throw DynamicValues.misfit(
          Casts.describe(text) + " is not a time in the pattern '" + pattern + "'");
    }
  }

  public static ZoneId zone(String name) {
    try {
      return ZoneId.of(name);
    } catch (DateTimeException e) {
      throw DynamicValues.misfit(
          Casts.describe(name) + " is not a time zone such as 'Europe/Berlin', 'UTC' or '+02:00'");
    }
  }

  /** A pattern in Java's letters, or in those of TO_CHAR. */
  public static TimestampPattern pattern(String written) {
    String java =
        SQL_ONLY.matcher(InstantFormat.checked(written).replaceAll("'[^']*'", "")).find()
            ? SQL_LETTERS
                .matcher(written)
                .replaceAll(
                    letters ->
                        Matcher.quoteReplacement(
                            JAVA_LETTERS.getOrDefault(
                                letters.group().toUpperCase(Locale.ROOT),
                                letters.group().replace('"', '\''))))
            : written;
    return TimestampPattern.parse(java)
        .orElseThrow(
            () ->
                DynamicValues.misfit(
                    Casts.describe(written)
                        + " is not the pattern of a whole date, such as 'yyyy-MM-dd HH:mm:ss' or"
                        + " 'YYYY-MM-DD HH24:MI:SS'"));
  }
}
