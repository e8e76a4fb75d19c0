package io.sluice.benchmarks;

import io.sluice.benchmarks.harness.Cell;
import io.sluice.benchmarks.harness.Launcher;
import io.sluice.benchmarks.harness.Scale;
import org.slf4j.LoggerFactory;

/** Measures cells in this JVM. Takes a {@link Scale}, then a line and a contender for each cell. */
public final class CellRunner {
  private CellRunner() {}

  public static void main(String[] arguments) {
    try {
      Scale scale = Scale.valueOf(arguments[0]);
      for (int index = 1; index < arguments.length; index += 2) {
        Launcher.reply(find(arguments[index], arguments[index + 1]).body().measure(scale));
      }
    } catch (Throwable failure) {
      LoggerFactory.getLogger(CellRunner.class).error("A cell failed", failure);
      System.exit(1);
    }
    // The peers leave threads behind.
    System.exit(0);
  }

  private static Cell find(String line, String contender) {
    return Lines.named(line).stream()
        .flatMap(found -> found.cells().stream())
        .filter(cell -> cell.contender().equalsIgnoreCase(contender))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException("There is no cell for " + contender + " on " + line));
  }
}
