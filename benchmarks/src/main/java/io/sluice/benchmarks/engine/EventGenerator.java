package io.sluice.benchmarks.engine;

import java.time.Instant;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/**
 * Seeded events, ten to a millisecond. Each has a string of its own, which has not computed its
 * hash. No device has two in one millisecond, because the engines differ on such ties.
 */
public final class EventGenerator implements Supplier<EventBlock> {
  public static final int BLOCK_SIZE = 50_000;
  public static final int DEVICES = 10_000;
  public static final int EVENTS_PER_MILLISECOND = 10;

  /** The time of the first event. Every window of the workloads starts here too. */
  public static final long START = Instant.parse("2024-01-01T00:00:00Z").toEpochMilli();

  /** A power of two, so that sums of temperatures are exact in any order. */
  private static final int STEPS_PER_DEGREE = 64;

  private final SplittableRandom random = new SplittableRandom(1);
  private final char[][] names;
  private final long[] lastSeen;
  private long made;

  public EventGenerator() {
    this(DEVICES);
  }

  EventGenerator(int devices) {
    names = new char[devices][];
    lastSeen = new long[devices];
    Arrays.setAll(names, device -> ("device-" + device).toCharArray());
  }

  @Override
  public EventBlock get() {
    EventBlock events = new EventBlock(BLOCK_SIZE);
    for (int index = 0; index < BLOCK_SIZE; index++) {
      long time = START + made++ / EVENTS_PER_MILLISECOND;
      int device;
      do {
        device = random.nextInt(names.length);
      } while (lastSeen[device] == time);
      lastSeen[device] = time;
      events.device[index] = new String(names[device]);
      events.ts[index] = time;
      events.temp[index] = random.nextInt(100 * STEPS_PER_DEGREE) / (double) STEPS_PER_DEGREE;
      events.amount[index] = random.nextInt(1_000);
    }
    return events;
  }
}
