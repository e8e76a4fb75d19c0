package io.sluice.benchmarks.remote;

import com.google.common.base.Stopwatch;
import io.sluice.benchmarks.harness.Cell;
import io.sluice.benchmarks.harness.ClassPath;
import io.sluice.benchmarks.harness.Launcher;
import io.sluice.benchmarks.harness.Line;
import io.sluice.benchmarks.harness.Measurement;
import io.sluice.benchmarks.harness.Scale;
import io.sluice.benchmarks.harness.SideBySide;
import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** {@code mqtt} and {@code latency}: from Mosquitto to a remote result set, by the wall clock. */
public final class MqttLines {
  private static final int BACKLOG = 150_000;
  private static final int CHECKED_MESSAGES = 200;

  /** A pace at which messages still come one by one, and warm the code for that up. */
  private static final int WARM_UP_RATE = 4_000;

  private static final int WARM_UP_ROUND = 40_000;
  private static final Duration SHORTEST_WARM_UP = Duration.ofSeconds(4);
  private static final Duration LONGEST_WARM_UP = Duration.ofSeconds(14);

  /** The share of a round below which the JIT compiler counts as quiet. */
  private static final double QUIET = 0.05;

  private static final int RATE = 1_000;
  private static final int MEASURED_SECONDS = 4;
  private static final int MOST_ATTEMPTS = 5;

  private interface Trial {
    double run(Mosquitto broker, Subscriber subscriber, Scale scale) throws Exception;
  }

  /** Its figures are microseconds, so the ratio is the peer's over Sluice's. */
  private record DelayLine(String name, List<Cell> cells) implements Line {
    @Override
    public List<String> report(Launcher launcher) throws IOException, InterruptedException {
      return List.of(SideBySide.medianOfDelays(this, launcher).format(name));
    }
  }

  private MqttLines() {}

  public static List<Line> all() {
    return List.of(
        Line.of(
            "mqtt",
            Cell.sluice(scale -> sluice(MqttLines::rate, scale)),
            new Cell("Paho", ClassPath.SLUICE, MqttLines::pahoRate)),
        new DelayLine(
            "latency",
            List.of(
                Cell.sluice(scale -> sluice(MqttLines::delay, scale)),
                new Cell("Paho and HTTP", ClassPath.SLUICE, MqttLines::pahoDelay))));
  }

  /** Messages a second, from the first of a backlog to its last. */
  static double drain(Mosquitto broker, Subscriber subscriber, Readings readings) throws Exception {
    long[] times =
        subscriber.receive(readings, () -> SocketPublisher.publishBacklog(broker.port(), readings));
    return 1e9 * (times.length - 1) / Math.max(1, times[times.length - 1] - times[0]);
  }

  private static Measurement sluice(Trial trial, Scale scale) throws Exception {
    try (Mosquitto broker = new Mosquitto();
        Server server = new Server()) {
      server.execute(
          "CREATE CONNECTION broker WITH (TYPE='mqtt', SERVER='%s')".formatted(broker.url()));
      server.execute(
          "CREATE STREAM events (%s) WITH (DATASOURCE='%s', CONF_KEY='broker')"
              .formatted(Readings.COLUMNS, SocketPublisher.TOPIC));
      try (ResultSet rows = server.query("SELECT STREAM * FROM events")) {
        return new Measurement(trial.run(broker, Subscriber.of(rows), scale), Measurement.CHECKED);
      }
    }
  }

  private static Measurement pahoRate(Scale scale) throws Exception {
    try (Mosquitto broker = new Mosquitto();
        BarePaho paho = new BarePaho(broker, payload -> {})) {
      return new Measurement(rate(broker, paho, scale), Measurement.CHECKED);
    }
  }

  private static Measurement pahoDelay(Scale scale) throws Exception {
    try (Mosquitto broker = new Mosquitto();
        Echo echo = new Echo();
        BarePaho paho = new BarePaho(broker, echo::roundTrip)) {
      return new Measurement(delay(broker, paho, scale), Measurement.CHECKED);
    }
  }

  private static double rate(Mosquitto broker, Subscriber subscriber, Scale scale)
      throws Exception {
    Readings readings = new Readings(scale == Scale.FULL ? BACKLOG : CHECKED_MESSAGES);
    if (scale == Scale.FULL) {
      Readings round = new Readings(WARM_UP_ROUND);
      warmUp(
          () -> subscriber.receive(round, () -> SocketPublisher.publishAll(broker.port(), round)));
    }
    return drain(broker, subscriber, readings);
  }

  /** The 99th percentile, in microseconds. */
  private static double delay(Mosquitto broker, Subscriber subscriber, Scale scale)
      throws Exception {
    Readings readings =
        new Readings(scale == Scale.FULL ? RATE * MEASURED_SECONDS : CHECKED_MESSAGES);
    try (SocketPublisher publisher = new SocketPublisher(broker.port())) {
      if (scale != Scale.FULL) {
        return percentile(delays(publisher, subscriber, readings, RATE));
      }
      CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
      for (int attempt = 1; ; attempt++) {
        warmUp(() -> delays(publisher, subscriber, readings, WARM_UP_RATE));
        long compiled = compiler.getTotalCompilationTime();
        double delay = percentile(delays(publisher, subscriber, readings, RATE));
        long compiling = compiler.getTotalCompilationTime() - compiled;
        System.err.printf(
            Locale.ROOT,
            "latency: %,.0f microseconds, with the compiler at work for %d ms%n",
            delay,
            compiling);
        // A compiler that holds a core for a hundredth of the time decides the 99th percentile.
        if (compiling < 10L * MEASURED_SECONDS || attempt == MOST_ATTEMPTS) {
          return delay;
        }
      }
    }
  }

  private static double percentile(long[] nanos) {
    Arrays.sort(nanos);
    System.err.printf(
        Locale.ROOT,
        "latency: half within %,d microseconds, nine tenths within %,d, all within %,d%n",
        nanos[nanos.length / 2] / 1_000,
        nanos[nanos.length * 9 / 10] / 1_000,
        nanos[nanos.length - 1] / 1_000);
    return nanos[nanos.length * 99 / 100] / 1e3;
  }

  /** The publisher keeps its pace, however far the subscriber is behind. */
  private static long[] delays(
      SocketPublisher publisher, Subscriber subscriber, Readings readings, int perSecond)
      throws Exception {
    long[] sent = new long[readings.payloads().size()];
    long[] received =
        subscriber.receive(
            readings,
            () -> {
              long start = System.nanoTime();
              for (int number = 0; number < sent.length; number++) {
                pauseUntil(start + TimeUnit.SECONDS.toNanos(number + 1L) / perSecond);
                sent[number] = System.nanoTime();
                publisher.publish(readings.payloads().get(number));
              }
            });
    return IntStream.range(0, sent.length)
        .mapToLong(number -> received[number] - sent[number])
        .toArray();
  }

  /** Repeats a round until the JIT compiler, which would take one of few cores, has gone quiet. */
  private static void warmUp(Callable<long[]> round) throws Exception {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    Stopwatch total = Stopwatch.createStarted();
    double share;
    do {
      long compiled = compiler.getTotalCompilationTime();
      Stopwatch watch = Stopwatch.createStarted();
      round.call();
      share = (double) (compiler.getTotalCompilationTime() - compiled) / watch.elapsed().toMillis();
    } while (total.elapsed().compareTo(share < QUIET ? SHORTEST_WARM_UP : LONGEST_WARM_UP) < 0);
  }

  private static void pauseUntil(long nanoTime) {
    while (nanoTime - System.nanoTime() > 0) {
      LockSupport.parkNanos(nanoTime - System.nanoTime());
    }
  }
}
