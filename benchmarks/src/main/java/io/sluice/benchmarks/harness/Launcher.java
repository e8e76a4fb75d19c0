package io.sluice.benchmarks.harness;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Measures cells in new JVMs, which all have the same collector. */
public final class Launcher {
  /** A cell, with the name of its line. */
  public record Job(String line, Cell cell) {}

  private static final String RESULT = "measured\t";

  private final Class<?> main;
  private final Scale scale;
  private final List<String> options;

  /**
   * @param main takes the scale, then a line and a contender for each cell, and calls {@link
   *     #reply}
   * @param options further ones for each JVM
   */
  public Launcher(Class<?> main, Scale scale, List<String> options) {
    this.main = main;
    this.scale = scale;
    this.options = options;
  }

  public static String java() {
    return Path.of(System.getProperty("java.home"), "bin", "java").toString();
  }

  public static void reply(Measurement measurement) {
    System.out.println(
        RESULT
            + measurement.values().stream().map(String::valueOf).collect(Collectors.joining(" "))
            + "\t"
            + measurement.rows());
  }

  public Measurement measure(Line line, Cell cell) throws IOException, InterruptedException {
    Measurement measurement = measureTogether(List.of(new Job(line.name(), cell))).get(0);
    System.err.printf(
        Locale.ROOT,
        "%s, %s: %s; %s%n",
        line.name(),
        cell.contender(),
        measurement.values().stream()
            .map(value -> String.format(Locale.ROOT, "%,.2f", value))
            .collect(Collectors.joining(", ")),
        measurement.rows());
    return measurement;
  }

  /** In one JVM, which has the class path and the heap of the first. */
  public List<Measurement> measureTogether(List<Job> jobs)
      throws IOException, InterruptedException {
    Cell first = jobs.get(0).cell();
    List<String> command = new ArrayList<>();
    Collections.addAll(
        command, java(), "-Xms" + first.heap(), "-Xmx" + first.heap(), "-XX:+UseG1GC");
    Collections.addAll(
        command,
        "-XX:+ExitOnOutOfMemoryError",
        "-Duser.timezone=UTC",
        "-Dorg.slf4j.simpleLogger.defaultLogLevel=error");
    if (scale == Scale.FULL) {
      command.add("-XX:+AlwaysPreTouch");
      // A compiler thread that ended would take the record of its time with it.
      command.add("-XX:-UseDynamicNumberOfCompilerThreads");
    }
    command.addAll(options);
    Collections.addAll(command, "-cp", first.classPath().entries(), main.getName(), scale.name());
    jobs.forEach(job -> Collections.addAll(command, job.line(), job.cell().contender()));

    Process jvm =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    List<Measurement> measurements = new ArrayList<>();
    for (String line : jvm.inputReader(StandardCharsets.UTF_8).lines().toList()) {
      if (line.startsWith(RESULT)) {
        String[] fields = line.split("\t", 3);
        measurements.add(
            new Measurement(
                Stream.of(fields[1].split(" ")).map(Double::valueOf).toList(), fields[2]));
      } else {
        System.err.println(line);
      }
    }
    if (jvm.waitFor() != 0) {
      Job failed = jobs.get(Math.min(measurements.size(), jobs.size() - 1));
      throw new IllegalStateException(failed.cell().contender() + " failed on " + failed.line());
    }
    return measurements;
  }
}
