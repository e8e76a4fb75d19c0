package io.sluice.benchmarks.history;

import static io.sluice.benchmarks.history.ResultColumnKind.MEAN;
import static io.sluice.benchmarks.history.ResultColumnKind.REAL;
import static io.sluice.benchmarks.history.ResultColumnKind.TEXT;
import static io.sluice.benchmarks.history.ResultColumnKind.TIME;
import static io.sluice.benchmarks.history.ResultColumnKind.WHOLE;

import java.util.List;
import java.util.function.Function;

/** The queries that a dashboard of the fleet asks. Each {@code ORDER BY} leaves no ties. */
final class Dashboard {
  static final String BY_DEVICE =
      "SELECT device, COUNT(*) AS n, AVG(temperature) AS mean, MAX(temperature) AS peak FROM"
          + " readings GROUP BY device";

  private static final String READINGS =
      "SELECT ts, device, site, status, temperature, humidity, rssi FROM readings";
  private static final List<ResultColumnKind> READING =
      List.of(TIME, TEXT, TEXT, TEXT, REAL, REAL, WHOLE);

  static final DashboardQuery EVERYTHING = unordered("everything", READING, given -> READINGS);

  static final DashboardQuery LAST_MINUTE =
      ordered(
          "last-minute",
          List.of(TEXT, WHOLE, MEAN, REAL),
          given ->
              "SELECT site, COUNT(*), AVG(temperature), MAX(humidity) FROM readings WHERE ts >= %s GROUP BY site ORDER BY site"
                  .formatted(given.minutesAgo(1)));

  static final DashboardQuery VIEW_KEY =
      unordered(
          "view-key",
          List.of(WHOLE, MEAN, REAL),
          given ->
              "SELECT n, mean, peak FROM by_minute WHERE device = %s AND bucket = %s"
                  .formatted(given.device(), given.minute()));

  static final List<DashboardQuery> QUERIES =
      List.of(
          unordered("count", List.of(WHOLE), given -> "SELECT COUNT(*) FROM readings"),
          unordered(
              "time-range", List.of(TIME, TIME), given -> "SELECT MIN(ts), MAX(ts) FROM readings"),
          LAST_MINUTE,
          ordered(
              "device-recent",
              List.of(TIME, REAL, REAL),
              given ->
                  "SELECT ts, temperature, humidity FROM readings WHERE device = %s AND ts >= %s ORDER BY ts"
                      .formatted(given.device(), given.minutesAgo(15))),
          ordered("newest", READING, given -> READINGS + " ORDER BY ts DESC, device LIMIT 100"),
          ordered(
              "device-by-hour",
              List.of(TIME, MEAN, REAL, REAL),
              given ->
                  "SELECT DATE_TRUNC('hour', ts), AVG(temperature), MIN(temperature), MAX(temperature) FROM readings WHERE device = %s GROUP BY 1 ORDER BY 1"
                      .formatted(given.device())),
          unordered(
              "filter-few",
              READING,
              given ->
                  READINGS + " WHERE status = 'fault' AND temperature > " + given.between(26, 29)),
          unordered(
              "filter-most",
              List.of(WHOLE, MEAN),
              given ->
                  "SELECT COUNT(*), AVG(temperature) FROM readings WHERE status <> 'fault' AND"
                      + " humidity > "
                      + given.between(33, 37)),
          unordered("by-device", List.of(TEXT, WHOLE, MEAN, REAL), given -> BY_DEVICE),
          ordered(
              "by-site-status",
              List.of(TEXT, TEXT, WHOLE, MEAN),
              given ->
                  "SELECT site, status, COUNT(*), AVG(humidity) FROM readings GROUP BY site, status"
                      + " ORDER BY site, status"),
          ordered(
              "by-minute",
              List.of(TIME, WHOLE, MEAN, WHOLE),
              given ->
                  "SELECT DATE_TRUNC('minute', ts), COUNT(*), AVG(temperature), MIN(rssi) FROM readings WHERE ts >= %s GROUP BY 1 ORDER BY 1"
                      .formatted(given.minutesAgo(12 * 60))),
          ordered(
              "top-devices",
              List.of(TEXT, WHOLE),
              given ->
                  "SELECT device, COUNT(*) AS n FROM readings WHERE temperature > %s GROUP BY device ORDER BY n DESC, device LIMIT 10"
                      .formatted(given.between(26, 30))),
          ordered(
              "count-distinct",
              List.of(TEXT, WHOLE),
              given ->
                  "SELECT site, COUNT(DISTINCT device) FROM readings GROUP BY site ORDER BY site"),
          unordered(
              "latest-per-device",
              READING,
              given ->
                  READINGS
                      + " QUALIFY ROW_NUMBER() OVER (PARTITION BY device ORDER BY ts DESC) = 1"),
          VIEW_KEY,
          unordered(
              "small-view-key",
              List.of(WHOLE, MEAN, REAL),
              given -> "SELECT n, mean, peak FROM by_device WHERE device = " + given.device()),
          unordered(
              "view-scan",
              List.of(TEXT, WHOLE, REAL),
              given ->
                  "SELECT device, SUM(n), MAX(peak) FROM by_minute WHERE peak > %s GROUP BY device"
                      .formatted(given.between(14, 18))));

  private Dashboard() {}

  private static DashboardQuery ordered(
      String name, List<ResultColumnKind> columns, Function<QueryLiterals, String> text) {
    return new DashboardQuery(name, true, columns, text);
  }

  private static DashboardQuery unordered(
      String name, List<ResultColumnKind> columns, Function<QueryLiterals, String> text) {
    return new DashboardQuery(name, false, columns, text);
  }
}
