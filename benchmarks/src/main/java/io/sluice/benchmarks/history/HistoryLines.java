package io.sluice.benchmarks.history;

import io.sluice.benchmarks.growth.Growth;
import io.sluice.benchmarks.harness.Cell;
import io.sluice.benchmarks.harness.ClassPath;
import io.sluice.benchmarks.harness.Line;
import java.util.List;

/** The lines of {@code benchmarks/run history}. */
public final class HistoryLines {
  private static final double MOST_SECONDS = 5;

  private HistoryLines() {}

  public static List<Line> all() {
    return List.of(
        new DashboardLine("history-typed", Setup.TYPED),
        new DashboardLine("history-schemaless", Setup.SCHEMALESS),
        new DashboardLine("history-remote", Setup.REMOTE),
        LoadLine.bulk("history-bulk-typed", Setup.TYPED),
        LoadLine.bulk("history-bulk-schemaless", Setup.SCHEMALESS),
        LoadLine.trickle("history-trickle", Setup.TYPED),
        new TenfoldLine("history-tenfold"),
        new Growth(
            "history-corrections",
            Cell.sluice(scale -> CorrectionCost.measure(scale)),
            List.of(
                new Growth.Bound("time with corrections, for readings that are in time", 1.1),
                new Growth.Bound("time with corrections, if 1% are an hour late", 2))),
        new Growth(
            "history-large",
            new Cell(
                "Sluice",
                ClassPath.SLUICE,
                LargeHistory.HEAP,
                scale -> LargeHistory.measure(scale)),
            List.of(
                new Growth.Bound("seconds until ready in 512 MiB, after a stop", MOST_SECONDS),
                new Growth.Bound("seconds until ready in 512 MiB, after a kill", MOST_SECONDS),
                new Growth.Bound(
                    "seconds until the view answers, after that kill", MOST_SECONDS))));
  }
}
