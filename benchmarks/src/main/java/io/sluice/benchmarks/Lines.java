package io.sluice.benchmarks;

import io.sluice.benchmarks.engine.Workload;
import io.sluice.benchmarks.harness.Line;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Everything that is measured, in the order in which it is printed. */
final class Lines {
  private Lines() {}

  static List<Line> all() {
    List<Line> lines = new ArrayList<>();
    lines.addAll(Workload.lines());
    return lines;
  }

  static Optional<Line> named(String name) {
    return all().stream().filter(line -> line.name().equals(name)).findFirst();
  }
}
