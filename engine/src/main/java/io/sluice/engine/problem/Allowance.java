package io.sluice.engine.problem;

/** How many problems may be shown: a burst, and then some each second. Its user guards it. */
public final class Allowance {
  private static final int BURST = 200;
  private static final int PER_SECOND = 20;

  private double left = BURST;
  private long refilledAt = System.nanoTime();

  /** Whether one more may be, which then counts. */
  public boolean take() {
    long now = System.nanoTime();
    left = Math.min(BURST, left + (now - refilledAt) * 1e-9 * PER_SECOND);
    refilledAt = now;
    if (left < 1) {
      return false;
    }
    left--;
    return true;
  }
}
