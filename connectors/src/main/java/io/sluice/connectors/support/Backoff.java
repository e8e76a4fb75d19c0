package io.sluice.connectors.support;

/** The pauses between attempts to reach something outside, each twice as long as the last. */
public final class Backoff {
  static final long LONGEST_MILLIS = 5_000;
  private static final long FIRST_MILLIS = 100;

  private long millis = FIRST_MILLIS;

  public synchronized long nextMillis() {
    long pause = millis;
    millis = Math.min(2 * pause, LONGEST_MILLIS);
    return pause;
  }

  public synchronized void reset() {
    millis = FIRST_MILLIS;
  }
}
