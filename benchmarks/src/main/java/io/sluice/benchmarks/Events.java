package io.sluice.benchmarks;

import java.util.Random;

/** The plain events that every contender starts from, in order of time. */
final class Events {
  private static final int DEVICES = 10_000;
  private static final int EVENTS_PER_MILLISECOND = 10;
  private static final long SEED = 1;

  /** A power of two, so that sums of temperatures are exact in any order. */
  private static final int STEPS_PER_DEGREE = 64;

  final int count;
  final String[] device;
  final long[] ts;
  final double[] temp;
  final long[] amount;

  /** The same events each time, in new strings that have not computed their hash yet. */
  Events(int count) {
    this.count = count;
    device = new String[count];
    ts = new long[count];
    temp = new double[count];
    amount = new long[count];
    Random random = new Random(SEED);
    for (int index = 0; index < count; index++) {
      device[index] = "device-" + random.nextInt(DEVICES);
      ts[index] = index / EVENTS_PER_MILLISECOND;
      temp[index] = random.nextInt(100 * STEPS_PER_DEGREE) / (double) STEPS_PER_DEGREE;
      amount[index] = random.nextInt(1_000);
    }
  }
}
