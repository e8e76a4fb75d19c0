package io.sluice.benchmarks;

import io.sluice.benchmarks.harness.Launcher;
import io.sluice.benchmarks.harness.Line;
import io.sluice.benchmarks.harness.Scale;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Prints the named lines, or all. */
public final class Benchmarks {
  private Benchmarks() {}

  public static void main(String[] names) throws IOException, InterruptedException {
    List<Line> lines = new ArrayList<>(names.length == 0 ? Lines.all() : List.of());
    for (String name : names) {
      if (!lines.addAll(Lines.selected(name))) {
        refuse(name);
      }
    }
    Launcher launcher = new Launcher(CellRunner.class, Scale.FULL, List.of());
    for (Line line : lines) {
      line.report(launcher).forEach(System.out::println);
    }
  }

  private static void refuse(String name) {
    System.err.printf(
        "There is no workload '%s'. There are: %s%n",
        name, Lines.all().stream().map(Line::name).collect(Collectors.joining(", ")));
    System.exit(2);
  }
}
