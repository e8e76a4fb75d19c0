package io.sluice.engine.journal;

import io.sluice.core.text.Units;
import io.sluice.core.time.WallClock;
import java.util.Locale;
import java.util.Optional;

/** How much of the past is kept: what is among the last {@code events} and at most so old. */
public record Retention(long events, long millis) {
  private static final long ANY = Long.MAX_VALUE;

  public static final Retention ALL = new Retention(ANY, ANY);
  public static final Retention NONE = new Retention(0, ANY);

  /** That of a stream with no RETAIN. */
  public static final Retention DEFAULT = new Retention(10_000, ANY);

  /** Reads a positive number of events or a positive duration. */
  public static Optional<Retention> parse(String text) {
    if (text.strip().matches("\\d{1,18}")) {
      return Optional.of(Long.parseLong(text.strip()))
          .filter(count -> count > 0)
          .map(count -> new Retention(count, ANY));
    }
    return Units.DURATION.parse(text).stream()
        .filter(millis -> millis > 0)
        .mapToObj(millis -> new Retention(ANY, millis))
        .findFirst();
  }

  /** No more than this, and no older than that. */
  public Retention within(long newMillis) {
    return new Retention(events, Math.min(millis, newMillis));
  }

  /** Whether it keeps all that the other does. */
  public boolean covers(Retention other) {
    return events >= other.events && millis >= other.millis;
  }

  public boolean hasAge() {
    return millis != ANY;
  }

  /** The earliest time of arrival that is kept now. A step of the clock makes nothing older. */
  public long earliest(WallClock clock) {
    return millis == ANY ? Long.MIN_VALUE : clock.ago(millis);
  }

  /** As in "the last 10 events". */
  @Override
  public String toString() {
    return millis == ANY
        ? String.format(Locale.ROOT, "the last %,d events", events)
        : "the events of the last " + Units.DURATION.format(millis);
  }
}
