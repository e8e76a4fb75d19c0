package io.sluice.tck.sql;

import java.util.Random;

/**
 * Random tests are short and repeatable. {@code -Dfuzz.scale=20 -Dfuzz.seed=7} searches further.
 */
final class Fuzzing {
  /** Busy tests take turns under this lock, so that they do not starve those with a broker. */
  static final String PROCESSOR = "processor";

  private Fuzzing() {}

  static int rounds(int usually) {
    return usually * Integer.getInteger("fuzz.scale", 1);
  }

  static Random random(long seed) {
    // Neighbouring seeds would otherwise begin with nearly the same numbers.
    return new Random(new Random(seed + (Long.getLong("fuzz.seed", 0) << 32)).nextLong());
  }
}
