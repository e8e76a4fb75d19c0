package io.sluice.benchmarks.history;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.SplittableRandom;

/** The seeded readings of all devices in order of arrival, which is nearly the order of time. */
final class Fleet {
  static final int DEVICES = 700;
  static final long START = Instant.parse("2025-03-03T00:00:00Z").toEpochMilli();
  static final long MINUTE = 60_000;

  /** The mean over {@link #PERIODS}. */
  static final int READINGS_PER_DEVICE_MINUTE = 5;

  private static final List<Long> PERIODS = List.of(5_000L, 10_000L, 15_000L, 30_000L, 60_000L);

  private final PriorityQueue<Device> devices =
      new PriorityQueue<>(Comparator.comparingLong(Device::due));
  private final Map<String, Long> latestMinutes = new HashMap<>();
  private long events;
  private long deviceMinutes;

  Fleet() {
    SplittableRandom random = new SplittableRandom(1);
    for (int index = 0; index < DEVICES; index++) {
      devices.add(
          new Device(
              deviceName(index), START, PERIODS.get(index % PERIODS.size()), random.split()));
    }
  }

  static String deviceName(int index) {
    return "sensor-" + (1000 + index);
  }

  /** The time at which so many events have arrived, to within a second or so. */
  static long timeAfter(long events) {
    return START + events * MINUTE / (DEVICES * READINGS_PER_DEVICE_MINUTE);
  }

  List<Reading> next(int count) {
    List<Reading> readings = new ArrayList<>(count);
    while (readings.size() < count) {
      Device device = devices.remove();
      Reading reading = device.report();
      devices.add(device);
      readings.add(reading);
      Long minute = reading.ts() / MINUTE;
      if (!minute.equals(latestMinutes.put(reading.device(), minute))) {
        deviceMinutes++;
      }
    }
    events += count;
    return readings;
  }

  /** How many readings it has given. */
  long events() {
    return events;
  }

  /** How many rows those readings make in a view by device and minute. */
  long deviceMinutes() {
    return deviceMinutes;
  }
}
