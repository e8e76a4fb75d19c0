package io.sluice.benchmarks.engine;

import io.sluice.benchmarks.harness.Cell;
import io.sluice.benchmarks.harness.Checksum;
import io.sluice.benchmarks.harness.Line;
import io.sluice.benchmarks.harness.Measurement;
import io.sluice.benchmarks.harness.Meter;
import io.sluice.benchmarks.harness.Scale;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The engine workloads. Each has windows of a usual length, which can be stretched. */
public enum Workload {
  FILTER,
  TUMBLE,
  HOP,
  LENGTH,
  TIME,
  PATTERN,
  JOIN,
  FOLLOWED_BY,
  ABSENCE;

  /** Code that runs once for each batch is compiled only after some 60 million events. */
  private static final Duration WARM_UP = Duration.ofSeconds(25);

  private static final Duration MEASURED_TIME = Duration.ofSeconds(2);
  private static final long MEASURED_EVENTS = 50_000_000;

  public static List<Line> lines() {
    return Stream.of(values()).map(Workload::line).toList();
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Sluice's query, with windows {@code stretch} times as long as usual. */
  public String sql(int stretch) {
    return switch (this) {
      case FILTER -> "SELECT STREAM device, ts, temp * 1.8 + 32 FROM events WHERE temp >= 90";
      case TUMBLE ->
          """
          SELECT STREAM window_start, device, COUNT(*), AVG(temp), MAX(temp)
          FROM TABLE(TUMBLE(TABLE events, DESCRIPTOR(ts), INTERVAL '%d' SECOND(3)))
          GROUP BY window_start, window_end, device
          """
              .formatted(10 * stretch);
      case HOP ->
          """
          SELECT STREAM window_start, device, COUNT(*), AVG(temp), MAX(temp)
          FROM TABLE(HOP(TABLE events, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '%d' MINUTE))
          GROUP BY window_start, window_end, device
          """
              .formatted(stretch);
      case LENGTH -> "SELECT STREAM SUM(amount) FROM events#length(%d)".formatted(1_000 * stretch);
      case TIME ->
          "SELECT STREAM device, ts, AVG(temp) FROM events#time(%d sec) GROUP BY device"
              .formatted(10 * stretch);
      case PATTERN ->
          """
          SELECT STREAM * FROM events MATCH_RECOGNIZE (
            PARTITION BY device ORDER BY ts
            MEASURES A.temp AS low, C.temp AS high
            PATTERN (A B C)
            DEFINE B AS B.temp > A.temp, C AS C.temp > B.temp)
          """;
      case FOLLOWED_BY ->
          """
          SELECT a.device, a.amount, b.amount FROM pattern [
            every a=events(temp >= 50) -> b=events(temp < 50, device = a.device) where timer:within(%d sec)]
          """
              .formatted(stretch);
      case ABSENCE ->
          """
          SELECT a.device, a.ts, a.temp FROM pattern [
            every a=events(temp >= 50) -> (timer:interval(%d sec) and not events(temp < 50, device = a.device))]
          """
              .formatted(stretch);
      case JOIN ->
          """
          SELECT STREAM a.device, a.amount, b.amount
          FROM events a JOIN events b ON a.device = b.device
            AND b.ts BETWEEN a.ts - INTERVAL '%1$d' SECOND AND a.ts + INTERVAL '%1$d' SECOND
          WHERE MOD(a.amount, 2) = 1 AND MOD(b.amount, 2) = 0
          """
              .formatted(stretch);
    };
  }

  /** A longer join would give more pairs for each event, so its devices grow with it. */
  public EventGenerator events(int stretch) {
    return new EventGenerator(EventGenerator.DEVICES * (this == JOIN ? stretch : 1));
  }

  /** The events after which its windows are full, and have given rows. */
  public long filling(int stretch) {
    return (this == HOP ? 700_000L : 150_000L) * stretch;
  }

  /** Measures a contender, and checks its rows against the reference's for the same events. */
  Measurement measure(Contender contender, Scale scale) throws Exception {
    Meter<EventBlock> meter =
        new Meter<>(
            scale,
            new Meter.Plan(filling(1), MEASURED_EVENTS, WARM_UP, MEASURED_TIME),
            EventGenerator.BLOCK_SIZE,
            new EventGenerator());
    Checksum rows = contender.process(meter);
    System.err.println(label() + ": " + meter + "; " + rows);
    check(rows, meter.events(), 1);
    return new Measurement(meter.rate(), Measurement.CHECKED);
  }

  /** Throws unless the reference gives the same rows for so many events. */
  public void check(Checksum rows, long events, int stretch) {
    Checksum expected =
        Reference.of(this, stretch)
            .process(
                Stream.generate(events(stretch))
                    .limit(events / EventGenerator.BLOCK_SIZE)
                    .iterator());
    rows.require(expected);
  }

  private Line line() {
    Cell sluice = Cell.sluice(scale -> measure(blocks -> SluiceQuery.process(this, blocks), scale));
    Cell esper = Cell.esper(scale -> measure(blocks -> EsperQuery.process(this, blocks), scale));
    // Flink's SQL has no event patterns.
    return this == FOLLOWED_BY || this == ABSENCE
        ? Line.of(label(), sluice, esper)
        : Line.of(
            label(), sluice, esper, Cell.flink(scale -> measure(new FlinkContender(this), scale)));
  }
}
