package io.sluice.connectors.support;

import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.core.convert.Times;
import io.sluice.core.convert.TimestampPattern;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/** The keys that say how a stream or a table writes its times. */
public final class TimeOptions {
  private static final Option<TimestampPattern> FORMAT =
      Option.of(
              "TIMESTAMP_FORMAT",
              "a Java pattern with a whole date, such as 'dd/MM/yyyy HH:mm:ss'; the hour is HH, or"
                  + " hh together with a",
              TimestampPattern::parse,
              "How points in time are written as text.")
          .visible();
  private static final Option<Times.Unit> UNIT =
      Option.choice(
              "TIMESTAMP_UNIT", Times.Unit.class, "The unit of points in time that are numbers.")
          .withDefault("ms");
  public static final Option<ZoneId> ZONE =
      Option.of(
              "TIME_ZONE",
              "a zone such as 'Europe/Berlin', 'UTC' or '+05:30'",
              TimeOptions::parseZone,
              "The zone of text with no offset.")
          .visible()
          .withDefault("UTC");
  public static final List<Option<?>> ALL = List.of(FORMAT, UNIT, ZONE);

  private TimeOptions() {}

  public static Times times(Options options) {
    return new Times(
        options.find(FORMAT).orElse(null),
        options.isGiven(UNIT) ? options.get(UNIT) : null,
        options.get(ZONE));
  }

  /** Whether no key says what a number in a DATETIME is. */
  public static boolean takesNumbersByDefault(Options options) {
    return !options.isGiven(UNIT) && !options.isGiven(FORMAT);
  }

  private static Optional<ZoneId> parseZone(String text) {
    String id =
        ZoneId.getAvailableZoneIds().stream()
            .filter(text::equalsIgnoreCase)
            .findFirst()
            .orElse(text);
    try {
      return Optional.of(ZoneId.of(id));
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }
}
