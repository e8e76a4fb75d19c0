package io.sluice.benchmarks.history;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.SplittableRandom;

/** Seeded SQL literals that change from one run of a query to the next, as a dashboard's do. */
final class QueryLiterals {
  private static final DateTimeFormatter FORMAT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS", Locale.ROOT).withZone(ZoneOffset.UTC);

  /** The dashboard's "now" is up to this far before the end of the history. */
  private static final long NOW_SPREAD_MILLIS = 5_000;

  private final SplittableRandom random = new SplittableRandom(2);
  private final long end;

  /** For a history of so many events. */
  QueryLiterals(long events) {
    end = Fleet.timeAfter(events);
  }

  String minutesAgo(int minutes) {
    return time(end - minutes * Fleet.MINUTE - random.nextLong(NOW_SPREAD_MILLIS));
  }

  /** The start of any whole minute of the history. */
  String minute() {
    return time(Fleet.START + random.nextLong((end - Fleet.START) / Fleet.MINUTE) * Fleet.MINUTE);
  }

  String device() {
    return "'" + Fleet.deviceName(random.nextInt(Fleet.DEVICES)) + "'";
  }

  /** A number with two places. */
  String between(int least, int most) {
    return String.format(Locale.ROOT, "%.2f", random.nextDouble(least, most));
  }

  private static String time(long millis) {
    return "TIMESTAMP '" + FORMAT.format(Instant.ofEpochMilli(millis)) + "'";
  }
}
