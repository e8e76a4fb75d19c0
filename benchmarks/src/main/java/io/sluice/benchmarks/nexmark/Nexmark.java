package io.sluice.benchmarks.nexmark;

import io.sluice.benchmarks.harness.Cell;
import io.sluice.benchmarks.harness.Launcher;
import io.sluice.benchmarks.harness.Line;
import io.sluice.benchmarks.harness.Measurement;
import io.sluice.benchmarks.harness.Scale;
import io.sluice.benchmarks.harness.SideBySide;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * The geometric mean over the queries. In each run, each engine takes them in turn in one JVM, as
 * Nexmark's cluster does.
 */
public final class Nexmark implements Line {
  private static final int RUNS = 3;

  /** Passes are repeated until they have taken this much CPU time. */
  private static final Duration LEAST_TIME = Duration.ofSeconds(3);

  /** Those that end within this much do not count. */
  private static final Duration WARM_UP = LEAST_TIME.dividedBy(2);

  /** The first query of a JVM has one more pass, to warm up what all of them use. */
  private static final AtomicBoolean JVM_IS_COLD = new AtomicBoolean(true);

  private interface Engine {
    void run(Query query, QueryInput feed, NetChecksum net) throws Exception;
  }

  @Override
  public String name() {
    return "nexmark";
  }

  @Override
  public List<Cell> cells() {
    return List.of();
  }

  /** A line for each query. */
  @Override
  public List<Line> parts() {
    return Stream.of(Query.values())
        .map(
            query ->
                Line.of(
                    name() + "-" + query,
                    Cell.sluice(scale -> measure(OnSluice::run, query, scale)),
                    Cell.flink(scale -> measure(OnFlink::run, query, scale))))
        .toList();
  }

  @Override
  public List<String> report(Launcher launcher) throws IOException, InterruptedException {
    List<List<SideBySide>> runs = new ArrayList<>();
    while (runs.size() < RUNS) {
      runs.add(runSideBySide(launcher));
    }
    for (int part = 0; part < parts().size(); part++) {
      int query = part;
      System.err.println(
          median(runs.stream().map(run -> run.get(query))).format(parts().get(part).name()));
    }
    return List.of(median(runs.stream().map(Nexmark::geometricMean)).format(name()));
  }

  private List<SideBySide> runSideBySide(Launcher launcher)
      throws IOException, InterruptedException {
    List<Measurement> sluice = launcher.measureTogether(jobs(0));
    List<Measurement> flink = launcher.measureTogether(jobs(1));
    List<SideBySide> run = new ArrayList<>();
    for (Line part : parts()) {
      Measurement ours = sluice.get(run.size());
      Measurement theirs = flink.get(run.size());
      if (!ours.rows().equals(theirs.rows())) {
        throw new IllegalStateException(
            "On %s, Sluice has %s, but Flink has %s"
                .formatted(part.name(), ours.rows(), theirs.rows()));
      }
      run.add(new SideBySide(ours.value(), theirs.value(), "Flink", ours.value() / theirs.value()));
    }
    System.err.println("One run: " + geometricMean(run).format(name()));
    return run;
  }

  private List<Launcher.Job> jobs(int cell) {
    return parts().stream()
        .map(part -> new Launcher.Job(part.name(), part.cells().get(cell)))
        .toList();
  }

  private static SideBySide median(Stream<SideBySide> runs) {
    return runs.sorted(Comparator.comparingDouble(SideBySide::ratio)).toList().get(RUNS / 2);
  }

  private static SideBySide geometricMean(List<SideBySide> run) {
    return new SideBySide(
        geometricMean(run, SideBySide::sluice),
        geometricMean(run, SideBySide::best),
        "Flink",
        geometricMean(run, SideBySide::ratio));
  }

  private static double geometricMean(List<SideBySide> run, ToDoubleFunction<SideBySide> figure) {
    return Math.exp(run.stream().mapToDouble(figure).map(Math::log).average().orElseThrow());
  }

  private static Measurement measure(Engine engine, Query query, Scale scale) throws Exception {
    if (scale == Scale.CHECK) {
      return new Measurement(0, pass(engine, query, new QueryInput(query, scale), scale));
    }
    if (JVM_IS_COLD.getAndSet(false)) {
      pass(engine, query, new QueryInput(query, scale), scale);
    }
    // What the last query held is not to be collected on this one's clock.
    System.gc();
    long start = WorkClock.nanos();
    long events = 0;
    long nanos = 0;
    Set<String> rows = new TreeSet<>();
    for (long spent = 0; spent < LEAST_TIME.toNanos(); ) {
      QueryInput feed = new QueryInput(query, scale);
      rows.add(pass(engine, query, feed, scale));
      spent = WorkClock.nanos() - start;
      if (spent >= WARM_UP.toNanos()) {
        events += feed.measuredEvents();
        nanos += feed.measuredNanos();
      }
    }
    return new Measurement(1e9 * events / nanos, String.join(" and ", rows));
  }

  private static String pass(Engine engine, Query query, QueryInput feed, Scale scale)
      throws Exception {
    NetChecksum net = new NetChecksum(scale);
    engine.run(query, feed, net);
    if (net.rows() == 0) {
      throw new IllegalStateException(query + " has given no rows to compare");
    }
    return net.toString();
  }
}
