package io.sluice.benchmarks;

import io.sluice.benchmarks.calls.CallLines;
import io.sluice.benchmarks.engine.Workload;
import io.sluice.benchmarks.growth.Growth;
import io.sluice.benchmarks.harness.Line;
import io.sluice.benchmarks.history.HistoryLines;
import io.sluice.benchmarks.json.JsonLines;
import io.sluice.benchmarks.nexmark.Nexmark;
import io.sluice.benchmarks.remote.MqttLines;
import io.sluice.benchmarks.remote.WireLine;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Everything that is measured, in the order in which it is printed. */
final class Lines {
  private Lines() {}

  static List<Line> all() {
    List<Line> lines = new ArrayList<>();
    lines.addAll(Workload.lines());
    lines.addAll(JsonLines.all());
    lines.add(WireLine.line());
    lines.addAll(CallLines.all());
    lines.addAll(MqttLines.all());
    lines.add(new Nexmark());
    lines.addAll(Growth.lines());
    lines.addAll(HistoryLines.all());
    return lines;
  }

  /** The line of that name, or else all whose names go on from it with a hyphen. */
  static List<Line> selected(String name) {
    return named(name)
        .map(List::of)
        .orElseGet(
            () -> all().stream().filter(line -> line.name().startsWith(name + "-")).toList());
  }

  static Optional<Line> named(String name) {
    return Stream.concat(all().stream(), all().stream().flatMap(line -> line.parts().stream()))
        .filter(line -> line.name().equals(name))
        .findFirst();
  }
}
