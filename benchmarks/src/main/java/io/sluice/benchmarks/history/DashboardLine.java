package io.sluice.benchmarks.history;

import io.sluice.benchmarks.harness.Measurement;
import io.sluice.benchmarks.harness.Scale;
import io.sluice.benchmarks.harness.ScratchDirectory;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** The time of each dashboard query. A cell's values are all CPU times, then all wall times. */
final class DashboardLine extends BesideDuckDb {
  private static final double LEAST_MEAN_RATIO = 1;
  private static final double LEAST_RATIO = 0.3;

  /** The targets compare two engines in the caller's process, so a gateway has none. */
  private final boolean hasTargets;

  DashboardLine(String name, Setup sluice) {
    super(name, sluice);
    hasTargets = sluice != Setup.REMOTE;
  }

  @Override
  Measurement measure(Setup setup, Scale scale) throws IOException, SQLException {
    long events = Size.events(scale);
    List<String> rows = new ArrayList<>();
    List<QueryTimer.Timing> timings = new ArrayList<>();
    try (ScratchDirectory directory = new ScratchDirectory()) {
      setup.fill(directory.path(), events);
      try (FleetStore store = setup.open(directory.path())) {
        QueryTimer timer = new QueryTimer(store.connection(), events, scale);
        timer.warmUp(Dashboard.QUERIES);
        for (DashboardQuery query : Dashboard.QUERIES) {
          timings.add(timer.time(query));
          rows.add(query.rows(store.connection(), events));
        }
      }
    }
    List<Double> values = new ArrayList<>();
    timings.forEach(timing -> values.add(timing.cpu()));
    timings.forEach(timing -> values.add(timing.wall()));
    return new Measurement(values, String.join(SEPARATOR, rows));
  }

  @Override
  List<String> compare(List<Double> sluice, List<Double> duckDb) {
    int count = Dashboard.QUERIES.size();
    List<String> report = new ArrayList<>();
    for (int query = 0; query < count; query++) {
      report.add(
          cost(
              sluice.get(query),
              duckDb.get(query),
              describe(
                  Dashboard.QUERIES.get(query).name(),
                  sluice.get(count + query),
                  duckDb.get(count + query))));
    }
    double ours = geometricMean(sluice.subList(0, count));
    double theirs = geometricMean(duckDb.subList(0, count));
    String mean =
        describe(
            "geometric mean",
            geometricMean(sluice.subList(count, 2 * count)),
            geometricMean(duckDb.subList(count, 2 * count)));
    report.add(cost(ours, theirs, mean) + target(theirs / ours, LEAST_MEAN_RATIO));

    int worst =
        Collections.min(
            IntStream.range(0, count).boxed().toList(),
            Comparator.comparingDouble(query -> duckDb.get(query) / sluice.get(query)));
    report.add(
        cost(
                sluice.get(worst),
                duckDb.get(worst),
                "CPU ms, the worst query: " + Dashboard.QUERIES.get(worst).name())
            + target(duckDb.get(worst) / sluice.get(worst), LEAST_RATIO));
    return report;
  }

  private String target(double ratio, double least) {
    return hasTargets ? verdict("a ratio of at least " + least, ratio >= least) : "";
  }

  private static String describe(String what, double sluiceWall, double duckDbWall) {
    return String.format(
        Locale.ROOT, "CPU ms, %s (wall %.3f and %.3f)", what, sluiceWall, duckDbWall);
  }

  private static double geometricMean(List<Double> values) {
    return Math.exp(values.stream().mapToDouble(Math::log).average().orElseThrow());
  }
}
