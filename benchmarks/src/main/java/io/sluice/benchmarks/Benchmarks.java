package io.sluice.benchmarks;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Prints a line for each workload: its name, Sluice's rate, the best peer's, that peer, the ratio.
 */
public final class Benchmarks {
  private static final int RUNS = 3;
  private static final List<String> JVM_OPTIONS =
      List.of("-Xms3g", "-Xmx3g", "-XX:+UseG1GC", "-XX:+AlwaysPreTouch");

  private record Measurement(String contender, double rate, String checksum) {}

  private record Run(Measurement sluice, Measurement bestPeer) {
    double ratio() {
      return sluice.rate() / bestPeer.rate();
    }
  }

  private Benchmarks() {}

  public static void main(String[] names) throws IOException, InterruptedException {
    for (String name : names) {
      if (Workload.named(name).isEmpty()) {
        System.err.printf(
            "There is no workload '%s'. There are: %s%n",
            name, Workload.ALL.stream().map(Workload::name).collect(Collectors.joining(", ")));
        System.exit(2);
      }
    }
    for (Workload workload :
        names.length == 0
            ? Workload.ALL
            : Stream.of(names).flatMap(name -> Workload.named(name).stream()).toList()) {
      List<Run> runs = new ArrayList<>();
      for (int count = 0; count < RUNS; count++) {
        runs.add(runSideBySide(workload));
      }
      runs.sort(Comparator.comparingDouble(Run::ratio));
      Run median = runs.get(RUNS / 2);
      System.out.printf(
          Locale.ROOT,
          "%s\t%.0f\t%.0f\t%s\t%.2f%n",
          workload.name(),
          median.sluice().rate(),
          median.bestPeer().rate(),
          median.bestPeer().contender(),
          median.ratio());
    }
  }

  private static Run runSideBySide(Workload workload) throws IOException, InterruptedException {
    Measurement sluice = measure(workload, Workload.SLUICE);
    List<Measurement> peers = new ArrayList<>();
    for (String name : new TreeSet<>(workload.peers().keySet())) {
      Measurement peer = measure(workload, name);
      if (!peer.checksum().equals(sluice.checksum())) {
        throw new IllegalStateException(
            "The results of " + workload.name() + " differ: " + sluice + ", " + peer);
      }
      peers.add(peer);
    }
    return new Run(sluice, Collections.max(peers, Comparator.comparingDouble(Measurement::rate)));
  }

  private static Measurement measure(Workload workload, String contender)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(JVM_OPTIONS);
    command.addAll(
        List.of(
            "-cp",
            System.getProperty("java.class.path"),
            Cell.class.getName(),
            workload.name(),
            contender));
    Process cell =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    String output = new String(cell.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (cell.waitFor() != 0) {
      throw new IllegalStateException(contender + " failed on " + workload.name());
    }
    String[] fields = output.strip().split("\t");
    Measurement measurement = new Measurement(contender, Double.parseDouble(fields[0]), fields[1]);
    System.err.printf(
        Locale.ROOT,
        "%s, %s: %,.0f events per CPU-second, %s%n",
        workload.name(),
        contender,
        measurement.rate(),
        measurement.checksum());
    return measurement;
  }
}
