package io.sluice.core.grouping;

/**
 * A window whose events leave in the order in which they entered.
 *
 * @param length how many events it holds at most
 * @param millis how long an event stays, or 0 if the clock takes none out
 * @param isSharded whether the state of the groups is spread over the shards
 */
public record Sliding(long length, long millis, boolean isSharded) {
  /** Longer than any two times are apart, yet it overflows none. */
  private static final long FOR_EVER = 1L << 60;

  public static Sliding length(long events) {
    return new Sliding(events, 0, false);
  }

  static Sliding time(long millis, boolean isSharded) {
    return new Sliding(Long.MAX_VALUE, Math.min(millis, FOR_EVER), isSharded);
  }
}
