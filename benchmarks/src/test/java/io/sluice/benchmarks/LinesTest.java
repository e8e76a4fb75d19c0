package io.sluice.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.benchmarks.harness.ClassPath;
import io.sluice.benchmarks.harness.Launcher;
import io.sluice.benchmarks.harness.Line;
import io.sluice.benchmarks.harness.Measurement;
import io.sluice.benchmarks.harness.Scale;
import java.io.IOException;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs every cell on a small input. A cell fails if its rows are not those of its reference. */
class LinesTest {
  @Test
  @Timeout(900)
  void allCellsOfALineGiveTheSameRows() throws IOException, InterruptedException {
    Launcher launcher =
        new Launcher(CellRunner.class, Scale.CHECK, List.of("-XX:TieredStopAtLevel=1"));
    List<Line> lines = Lines.all().stream().flatMap(line -> line.parts().stream()).toList();
    Map<String, Set<String>> rows = new LinkedHashMap<>();
    for (ClassPath classPath : ClassPath.values()) {
      List<Launcher.Job> jobs =
          lines.stream()
              .flatMap(
                  line -> line.cells().stream().map(cell -> new Launcher.Job(line.name(), cell)))
              .filter(job -> job.cell().classPath() == classPath)
              .toList();
      Iterator<Measurement> measurements = launcher.measureTogether(jobs).iterator();
      for (Launcher.Job job : jobs) {
        rows.computeIfAbsent(job.line(), unused -> new HashSet<>()).add(measurements.next().rows());
      }
    }
    assertThat(rows)
        .hasSameSizeAs(lines)
        .allSatisfy(
            (line, found) ->
                assertThat(found).as(line).hasSize(1).noneMatch(text -> text.startsWith("0 rows")));
  }
}
