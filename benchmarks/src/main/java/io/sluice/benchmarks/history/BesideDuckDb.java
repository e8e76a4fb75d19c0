package io.sluice.benchmarks.history;

import io.sluice.benchmarks.harness.Cell;
import io.sluice.benchmarks.harness.ClassPath;
import io.sluice.benchmarks.harness.Launcher;
import io.sluice.benchmarks.harness.Line;
import io.sluice.benchmarks.harness.Measurement;
import io.sluice.benchmarks.harness.Scale;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * A line on which Sluice and DuckDB do the same work, each in its own JVM, and must give the same
 * rows.
 */
abstract class BesideDuckDb implements Line {
  /** What stands between the checksums of a cell's queries. */
  static final String SEPARATOR = "; ";

  private final String name;
  private final Setup sluice;

  BesideDuckDb(String name, Setup sluice) {
    this.name = name;
    this.sluice = sluice;
  }

  abstract Measurement measure(Setup setup, Scale scale) throws IOException, SQLException;

  /** The lines to print for the values of both cells. */
  abstract List<String> compare(List<Double> sluice, List<Double> duckDb);

  @Override
  public final String name() {
    return name;
  }

  @Override
  public final List<Cell> cells() {
    return List.of(
        Cell.sluice(scale -> measure(sluice, scale)),
        new Cell("DuckDB", ClassPath.SLUICE, scale -> measure(Setup.DUCKDB, scale)));
  }

  @Override
  public final List<String> report(Launcher launcher) throws IOException, InterruptedException {
    Measurement ours = launcher.measure(this, cells().get(0));
    Measurement theirs = launcher.measure(this, cells().get(1));
    if (!ours.rows().equals(theirs.rows())) {
      throw new IllegalStateException(
          "On %s the rows differ. In Sluice %s, but in DuckDB %s"
              .formatted(name, onlyIn(ours, theirs), onlyIn(theirs, ours)));
    }
    return compare(ours.values(), theirs.values());
  }

  /** A line of output. A ratio above 1 favours Sluice. */
  final String row(double sluice, double duckDb, double ratio, String figure) {
    return String.format(
        Locale.ROOT, "%s\t%.3f\t%.3f\tDuckDB\t%.2f\t%s", name, sluice, duckDb, ratio, figure);
  }

  /** A line of output for a figure of which less is better. */
  final String cost(double sluice, double duckDb, String figure) {
    return row(sluice, duckDb, duckDb / sluice, figure);
  }

  /** The end of a line that has a target. */
  static String verdict(String target, boolean holds) {
    return "\t" + target + "\t" + (holds ? "holds" : "FAILS");
  }

  private static List<String> onlyIn(Measurement one, Measurement other) {
    List<String> checksums = new ArrayList<>(List.of(one.rows().split(SEPARATOR)));
    checksums.removeAll(List.of(other.rows().split(SEPARATOR)));
    return checksums;
  }
}
