package io.sluice.benchmarks;

import java.time.Duration;
import java.util.Set;
import java.util.TreeSet;

/** Measures one contender on one workload, in a JVM of its own. Prints its rate and checksum. */
public final class Cell {
  private static final int EVENTS = 10_000_000;
  private static final int WARM_UP_PASSES = 2;
  private static final int MEASURED_PASSES = 3;

  private Cell() {}

  public static void main(String[] arguments) throws Exception {
    Workload workload = Workload.named(arguments[0]).orElseThrow();
    Set<String> checksums = new TreeSet<>();
    Duration measured = Duration.ZERO;
    for (int pass = 0; pass < WARM_UP_PASSES + MEASURED_PASSES; pass++) {
      try (Contender contender = workload.setUp(arguments[1])) {
        Events events = new Events(EVENTS);
        // Otherwise moving the new events to the old generation would be on the clock.
        System.gc();
        Duration start = cpuTime();
        Checksum checksum = contender.process(events);
        if (pass >= WARM_UP_PASSES) {
          measured = measured.plus(cpuTime().minus(start));
        }
        checksums.add(checksum.toString());
      }
    }
    double rate = 1e9 * EVENTS * MEASURED_PASSES / measured.toNanos();
    System.out.println(rate + "\t" + String.join(" and ", checksums));
  }

  private static Duration cpuTime() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
  }
}
