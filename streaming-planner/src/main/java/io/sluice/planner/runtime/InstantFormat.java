package io.sluice.planner.runtime;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/**
 * One DATE_FORMAT of a program. The times of a stream lie close together, so most have the text of
 * the one before.
 */
public final class InstantFormat {
  private static final int LONGEST_PATTERN = 1000;

  private String pattern = "";
  private DateTimeFormatter formatter = DateTimeFormatter.ofPattern(pattern);
  private String text = "";

  /** The times from the first up to the second have {@link #text}. */
  private long from;

  private long until;

  /** A point in time, in UTC, by a Java pattern. */
  public String format(long millis, String wanted) {
    if (millis < from || millis >= until || !pattern.equals(wanted)) {
      formatAnew(millis, wanted);
    }
    return text;
  }

  /**
   * A formatter takes many times the memory of its pattern, and a stack as deep as its brackets.
   */
  public static String checked(String pattern) {
    if (pattern.length() > LONGEST_PATTERN) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          "the pattern of a time is longer than " + LONGEST_PATTERN + " characters");
    }
    return pattern;
  }

  private void formatAnew(long millis, String wanted) {
    DateTimeFormatter next =
        pattern.equals(wanted)
            ? formatter
            : DateTimeFormatter.ofPattern(checked(wanted), Locale.ENGLISH);
    String formatted = next.format(Instant.ofEpochMilli(millis).atZone(ZoneOffset.UTC));
    // One instance keeps its hash, which makes it a cheap key.
    text = formatted.equals(text) ? text : formatted;
    pattern = wanted;
    formatter = next;
    long unit = finestUnit(wanted);
    from = millis - Math.floorMod(millis, unit);
    until = from + unit;
  }

  /** In milliseconds. A letter in quotes counts too, which only makes the unit finer. */
  private static long finestUnit(String pattern) {
    long unit = 60_000;
    for (int i = 0; i < pattern.length(); i++) {
      switch (pattern.charAt(i)) {
        case 'S', 'A', 'n', 'N' -> unit = 1;
        case 's' -> unit = Math.min(unit, 1_000);
        default -> {}
      }
    }
    return unit;
  }
}
