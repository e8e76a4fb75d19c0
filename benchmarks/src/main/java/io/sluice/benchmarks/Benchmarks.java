package io.sluice.benchmarks;

import io.sluice.benchmarks.harness.Launcher;
import io.sluice.benchmarks.harness.Line;
import io.sluice.benchmarks.harness.Scale;
import io.sluice.benchmarks.history.Size;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Prints the named lines, or all. {@code --events N} before them sets the length of a history. */
public final class Benchmarks {
  private Benchmarks() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    List<String> names = List.of(arguments);
    List<String> options = List.of();
    if (!names.isEmpty() && names.get(0).equals("--events")) {
      options = List.of("-D" + Size.PROPERTY + "=" + events(names.size() > 1 ? names.get(1) : ""));
      names = names.subList(2, names.size());
    }
    List<Line> lines = new ArrayList<>(names.isEmpty() ? Lines.all() : List.of());
    for (String name : names) {
      if (!lines.addAll(Lines.selected(name))) {
        refuse(name);
      }
    }
    Launcher launcher = new Launcher(CellRunner.class, Scale.FULL, options);
    for (Line line : lines) {
      line.report(launcher).forEach(System.out::println);
    }
  }

  private static long events(String text) {
    long events = text.matches("[0-9]{1,12}") ? Long.parseLong(text) : 0;
    if (events < Size.LEAST) {
      System.err.printf(
          "--events takes a whole number of at least %d, not '%s'%n", Size.LEAST, text);
      System.exit(2);
    }
    return events;
  }

  private static void refuse(String name) {
    System.err.printf(
        "There is no workload '%s'. There are: %s%n",
        name, Lines.all().stream().map(Line::name).collect(Collectors.joining(", ")));
    System.exit(2);
  }
}
