package io.sluice.planner.runtime;

import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** The seeds that one RAND with a constant seed gives to the rows, one after another. */
public final class RandomSequence {
  private @Nullable SplittableRandom sequence;
  private long lastRow;
  private long current;

  /** The {@code row} is a number that changes with each row, so that copies of a call agree. */
  public long next(long row, int seed) {
    if (sequence == null) {
      sequence = new SplittableRandom(seed);
    } else if (row == lastRow) {
      return current;
    }
    lastRow = row;
    current = sequence.nextLong();
    return current;
  }
}
