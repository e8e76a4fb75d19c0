package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.jdbc.Appender;
import io.sluice.tck.Results;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Windows and bins of months against a calendar that is walked month by month. */
@ResourceLock(Fuzzing.PROCESSOR)
class MonthWindowsPropertyTest {
  /** In Asuncion the clocks have skipped the midnight of a month's first day. */
  private static final List<String> ZONES = List.of("America/Asuncion", "UTC", "Pacific/Chatham");

  private static final long HOUR = Duration.ofHours(1).toMillis();

  private record Bounds(long start, long end) {}

  /** Periods of {@code size} months every {@code slide}, with an end at each {@code step}. */
  private record Shape(String call, int slide, int size, Period step, LocalDateTime origin) {
    Set<Bounds> windows(ZoneId zone) {
      Set<Bounds> all = new LinkedHashSet<>();
      for (int month = 40 * 12 / slide * slide; month < 60 * 12; month += slide) {
        LocalDateTime start = origin.plusMonths(month);
        LocalDateTime last = origin.plusMonths(month + size);
        for (int steps = 1; start.plus(step.multipliedBy(steps)).isBefore(last); steps++) {
          all.add(
              new Bounds(millis(start, zone), millis(start.plus(step.multipliedBy(steps)), zone)));
        }
        all.add(new Bounds(millis(start, zone), millis(last, zone)));
      }
      return all;
    }
  }

  static LongStream seeds() {
    return LongStream.range(0, Fuzzing.rounds(ZONES.size()));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void queriesViewsAndPlainSelectsFollowTheCalendar(long seed) throws SQLException {
    Random random = Fuzzing.random(seed);
    ZoneId zone = ZoneId.of(ZONES.get((int) seed % ZONES.size()));
    List<Shape> shapes = shapes(random);
    List<Long> times = times(random, zone);
    try (Database database = new Database()) {
      database.run(
          "CREATE STREAM s (ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts', RETAIN='9000d', TIME_ZONE='%s')"
              .formatted(zone));
      Map<Shape, ResultSet> results = new HashMap<>();
      for (Shape shape : shapes) {
        database.run(
            "CREATE MATERIALIZED VIEW v%d WITH (CORRECT_FOR='9000d') AS SELECT %s"
                .formatted(shapes.indexOf(shape), counts(shape)));
        results.put(shape, database.query("SELECT STREAM " + counts(shape)));
      }
      try (Appender appender = database.appender("s")) {
        for (long time : times) {
          appender.append(time).endRow();
        }
      }
      database.run("ADVANCE STREAM s TO END");

      for (Shape shape : shapes) {
        List<String> all = new ArrayList<>();
        List<String> inTime = new ArrayList<>();
        for (Bounds window : shape.windows(zone)) {
          all.addAll(row(window, times));
          inTime.addAll(row(window, times.stream().takeWhile(time -> time < window.end).toList()));
        }
        assertThat(Results.rest(results.get(shape))).as(shape.call).isEqualTo(inTime);
        assertThat(database.rows("SELECT * FROM v" + shapes.indexOf(shape) + " ORDER BY 1, 2"))
            .as("view of " + shape.call)
            .isEqualTo(all);
        assertThat(database.rows("SELECT " + counts(shape) + " ORDER BY 1, 2"))
            .as("plain " + shape.call)
            .isEqualTo(all);
      }
    }
  }

  @Test
  void aBinStartsAtTheLastTimeOfItsSeriesThatIsNotLater() throws SQLException {
    Random random = Fuzzing.random(0);
    try (Database database = new Database()) {
      database.run(
          "CREATE STREAM s (t DATETIME, origin DATETIME) WITH (TYPE='memory', RETAIN='1d')");
      List<String> expected = new ArrayList<>();
      try (Appender appender = database.appender("s")) {
        for (int row = 0; row < Fuzzing.rounds(300); row++) {
          LocalDateTime origin = nearAMonthsEnd(random);
          LocalDateTime time = nearAMonthsEnd(random);
          appender
              .append(millis(time, ZoneOffset.UTC))
              .append(millis(origin, ZoneOffset.UTC))
              .endRow();
          expected.add(bin(time, 1, origin) + "|" + bin(time, 9, origin));
        }
      }

      assertThat(
              database.rows(
                  "SELECT UNIX_MILLIS(DATE_BIN(INTERVAL '1' MONTH, t, origin)),"
                      + " UNIX_MILLIS(DATE_BIN(INTERVAL '3' QUARTER, t, origin)) FROM s"))
          .isEqualTo(expected);
    }
  }

  private static LocalDateTime nearAMonthsEnd(Random random) {
    return LocalDateTime.of(random.nextInt(1965, 1975), random.nextInt(1, 13), 1, 0, 0)
        .minusHours(12L * random.nextInt(8));
  }

  private static long bin(LocalDateTime time, int stride, LocalDateTime origin) {
    long months = 200L * stride;
    while (origin.plusMonths(months).isAfter(time)) {
      months -= stride;
    }
    return millis(origin.plusMonths(months), ZoneOffset.UTC);
  }

  private static List<Shape> shapes(Random random) {
    LocalDateTime epoch = LocalDate.EPOCH.atStartOfDay();
    int slide = random.nextInt(1, 5);
    int size = random.nextInt(1, 8);
    int hours = random.nextInt(-24, 28 * 24);
    int days = random.nextInt(1, 4);
    int months = random.nextInt(-11, 12);
    Period never = Period.ofYears(9);
    return List.of(
        new Shape("TUMBLE(%s, INTERVAL '1' MONTH)", 1, 1, never, epoch),
        new Shape(
            "HOP(%s, "
                + "INTERVAL '%d' MONTH, INTERVAL '%d' MONTH, INTERVAL '%d' HOUR(3))"
                    .formatted(slide, size, hours),
            slide,
            size,
            never,
            epoch.plusHours(hours)),
        new Shape(
            "CUMULATE(%s, INTERVAL '1' QUARTER, INTERVAL '1' YEAR, INTERVAL '"
                + months
                + "' MONTH)",
            12,
            12,
            Period.ofMonths(3),
            epoch.plusMonths(months)),
        new Shape(
            "CUMULATE(%s, INTERVAL '" + days + "' DAY, INTERVAL '1' MONTH)",
            1,
            1,
            Period.ofDays(days),
            epoch));
  }

  /** Many lie at the very start of a month or just before it, and some are months late. */
  private static List<Long> times(Random random, ZoneId zone) {
    List<Long> times = new ArrayList<>();
    LocalDateTime month = LocalDateTime.of(2022, 6, 1, 0, 0);
    for (int event = 0; event < 150; event++) {
      month = month.plusMonths(random.nextInt(8) == 0 ? random.nextInt(1, 3) : 0);
      long first = millis(month.minusMonths(random.nextInt(10) == 0 ? random.nextInt(5) : 0), zone);
      times.add(
          first + (random.nextBoolean() ? random.nextInt(-1, 1) : HOUR * random.nextInt(744)));
    }
    return times;
  }

  private static String counts(Shape shape) {
    return "UNIX_MILLIS(window_start) AS a, UNIX_MILLIS(window_end) AS b, COUNT(*) AS n FROM TABLE(%s) GROUP BY window_start, window_end"
        .formatted(shape.call.formatted("TABLE s, DESCRIPTOR(ts)"));
  }

  private static List<String> row(Bounds window, List<Long> times) {
    long count = times.stream().filter(time -> time >= window.start && time < window.end).count();
    return count == 0 ? List.of() : List.of(window.start + "|" + window.end + "|" + count);
  }

  private static long millis(LocalDateTime time, ZoneId zone) {
    ZoneOffsetTransition change = zone.getRules().getTransition(time);
    return (change != null && change.isGap() ? change.getInstant() : time.atZone(zone).toInstant())
        .toEpochMilli();
  }
}
