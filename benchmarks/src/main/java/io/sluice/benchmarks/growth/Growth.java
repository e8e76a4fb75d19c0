package io.sluice.benchmarks.growth;

import io.sluice.benchmarks.engine.Workload;
import io.sluice.benchmarks.harness.Cell;
import io.sluice.benchmarks.harness.ClassPath;
import io.sluice.benchmarks.harness.Launcher;
import io.sluice.benchmarks.harness.Line;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A line whose one cell finds some figures. It prints each, its bound, and whether that holds. */
public record Growth(String name, Cell cell, List<Bound> bounds) implements Line {
  /** What a figure is, and the most that it may be. */
  public record Bound(String figure, double most) {}

  private static final String SMALL_HEAP = "512m";
  private static final Bound HEAP = new Bound("MiB of heap in use", 512);

  public static List<Line> lines() {
    List<Line> lines = new ArrayList<>();
    for (Workload workload :
        List.of(Workload.TUMBLE, Workload.HOP, Workload.LENGTH, Workload.TIME, Workload.JOIN)) {
      lines.add(
          new Growth(
              "growth-" + workload.label(),
              Cell.sluice(scale -> TenTimes.measure(workload, scale)),
              List.of(
                  new Bound("time for each event, with ten times the window", 1.5),
                  new Bound("time for each event, after ten times the events", 1.5),
                  new Bound("heap in use, after ten times the events", 1.1))));
    }
    lines.add(
        new Growth("growth-keys", inSmallHeap(scale -> ManyKeys.measure(scale)), List.of(HEAP)));
    lines.add(
        new Growth(
            "growth-readers",
            inSmallHeap(scale -> ManyReaders.measure(scale)),
            List.of(
                HEAP,
                new Bound("threads", 99),
                new Bound("time for each event, against filters that are not indexed", 0.25))));
    lines.add(
        new Growth(
            "growth-start",
            Cell.sluice(scale -> StartUp.measure(scale)),
            List.of(
                new Bound("seconds until the gateway is ready", 3),
                new Bound("further seconds until a first row", 1))));
    return lines;
  }

  @Override
  public List<Cell> cells() {
    return List.of(cell);
  }

  @Override
  public List<String> report(Launcher launcher) throws IOException, InterruptedException {
    List<Double> figures = launcher.measure(this, cell).values();
    List<String> report = new ArrayList<>();
    for (Bound bound : bounds) {
      double figure = figures.get(report.size());
      report.add(
          String.format(
              Locale.ROOT,
              "%s\t%.2f\t%.2f\t%s\t%s",
              name,
              figure,
              bound.most,
              bound.figure,
              figure <= bound.most ? "holds" : "FAILS"));
    }
    return report;
  }

  private static Cell inSmallHeap(Cell.Body body) {
    return new Cell("Sluice", ClassPath.SLUICE, SMALL_HEAP, body);
  }
}
