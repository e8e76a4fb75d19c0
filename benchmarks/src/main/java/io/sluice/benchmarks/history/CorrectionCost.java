package io.sluice.benchmarks.history;

import io.sluice.benchmarks.harness.Measurement;
import io.sluice.benchmarks.harness.Meter;
import io.sluice.benchmarks.harness.Scale;
import io.sluice.benchmarks.harness.ScratchDirectory;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * What corrections add to the CPU time of a load under {@code by_minute}: while the readings are in
 * time, and when some come a commit late.
 */
final class CorrectionCost {
  private static final int TURNS = 3;
  private static final int ONE_LATE_IN = 100;

  private CorrectionCost() {}

  static Measurement measure(Scale scale) throws IOException, SQLException {
    long events = Size.events(scale);
    load("", true, events);
    List<Double> inTime = new ArrayList<>();
    List<Double> late = new ArrayList<>();
    while (inTime.size() < (scale == Scale.CHECK ? 1 : TURNS)) {
      double uncorrected = load("WITH (CORRECT_FOR='0s')", false, events);
      inTime.add(load("", false, events) / uncorrected);
      late.add(load("", true, events) / uncorrected);
    }
    return new Measurement(List.of(median(inTime), median(late)), "");
  }

  /** CPU nanoseconds up to the end of closing, less the making of the readings. */
  private static double load(String options, boolean someLate, long events)
      throws IOException, SQLException {
    try (ScratchDirectory directory = new ScratchDirectory()) {
      long spent = -Meter.processNanos();
      try (SluiceStore store = (SluiceStore) Setup.TYPED.open(directory.path())) {
        store.createReadings();
        store.createByMinute(options);
        Fleet fleet = new Fleet();
        List<Reading> held = new ArrayList<>();
        while (fleet.events() < events) {
          spent += ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
          List<Reading> sent = held;
          held = new ArrayList<>();
          int index = 0;
          for (Reading reading :
              fleet.next((int) Math.min(events - fleet.events(), FleetStore.BULK))) {
            (someLate && ++index % ONE_LATE_IN == 0 ? held : sent).add(reading);
          }
          spent -= ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
          store.batchOf(sent).commit();
        }
        store.batchOf(held).commit();
        store.closeWindows(fleet);
        store.requireMinutes(fleet);
      }
      return spent + Meter.processNanos();
    }
  }

  private static double median(List<Double> values) {
    return values.stream().sorted().toList().get(values.size() / 2);
  }
}
