package io.sluice.benchmarks.history;

import java.util.List;
import java.util.SplittableRandom;

/** A sensor that reports on a period of its own. Its values drift about levels of its own. */
final class Device {
  private static final List<String> SITES =
      List.of(
          "aberdeen",
          "bergen",
          "cork",
          "duisburg",
          "eindhoven",
          "gdansk",
          "graz",
          "leipzig",
          "lyon",
          "porto",
          "tampere",
          "turin");
  private static final int JITTER_MILLIS = 100;

  private final SplittableRandom random;
  private final String name;
  private final String site;
  private final long period;
  private final double usualTemperature;
  private final double usualHumidity;
  private final int usualRssi;
  private long due;
  private String status = "ok";
  private double temperature;
  private double humidity;

  Device(String name, long start, long period, SplittableRandom random) {
    this.random = random;
    this.name = name;
    this.period = period;
    site = SITES.get(random.nextInt(SITES.size()));
    due = start + JITTER_MILLIS + random.nextLong(period);
    usualTemperature = random.nextDouble(12, 32);
    usualHumidity = random.nextDouble(30, 70);
    usualRssi = random.nextInt(-90, -45);
    temperature = usualTemperature;
    humidity = usualHumidity;
  }

  /** When its next report arrives. That report's own time is off by the jitter. */
  long due() {
    return due;
  }

  Reading report() {
    long ts = due + random.nextInt(-JITTER_MILLIS, JITTER_MILLIS + 1);
    due += period;
    temperature = drift(temperature, usualTemperature, 0.1);
    humidity = drift(humidity, usualHumidity, 0.3);
    status = nextStatus();
    return new Reading(
        ts,
        name,
        site,
        status,
        Math.round(temperature * 100) / 100.0,
        random.nextInt(100) == 0 ? null : Math.round(humidity * 10) / 10.0,
        random.nextInt(200) == 0 ? null : usualRssi + random.nextInt(-3, 4));
  }

  private double drift(double value, double usual, double step) {
    return value + (usual - value) / 500 + random.nextDouble(-step, step);
  }

  /** Trouble is rare, and lasts for some reports. */
  private String nextStatus() {
    int chance = random.nextInt(1000);
    return switch (status) {
      case "ok" -> chance < 3 ? "warning" : status;
      case "warning" -> chance < 80 ? "ok" : chance < 100 ? "fault" : status;
      default -> chance < 200 ? "ok" : status;
    };
  }
}
