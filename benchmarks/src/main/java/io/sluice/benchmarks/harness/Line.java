package io.sluice.benchmarks.harness;

import java.io.IOException;
import java.util.List;

/** A name that {@code benchmarks/run} takes. */
public interface Line {
  String name();

  /** Every JVM asks for these, so making them must do no work and load no engine. */
  List<Cell> cells();

  /** The lines whose cells are measured for this one: itself, unless it sums up others. */
  default List<Line> parts() {
    return List.of(this);
  }

  /** Has the cells measured, and gives the tab-separated lines to print. */
  default List<String> report(Launcher launcher) throws IOException, InterruptedException {
    return List.of(SideBySide.median(this, launcher).format(name()));
  }

  /** A line of rates. Sluice's cell comes first, then those of its peers. */
  static Line of(String name, Cell... cells) {
    record Plain(String name, List<Cell> cells) implements Line {}
    return new Plain(name, List.of(cells));
  }
}
