package io.sluice.planner.limit;

import com.google.common.primitives.Ints;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.Semaphore;

/**
 * One statement's share of the heap that planning may take, in terms. Statements share a pool, and
 * one at a time may go beyond it. That one waits for no other, so all get their turn.
 */
final class PlanningMemory {
  /** What every statement may have without asking, so that small ones never wait. */
  private static final int FREE_TERMS = 2_000;

  private static final Semaphore POOL =
      new Semaphore(Ints.saturatedCast(PlanningLimit.TERMS.most() / 4));
  private static final Semaphore OVERDRAFT = new Semaphore(1);

  /** How soon a statement that waits notices that it is cancelled. */
  static final Duration POLL = Duration.ofMillis(10);

  private int pooled;
  private boolean overdrawn;

  /** Waits until the statement may hold so many, or is cancelled. */
  void growTo(long terms) {
    while (!overdrawn && terms > FREE_TERMS + pooled) {
      int more = Ints.saturatedCast(terms - pooled);
      if (POOL.tryAcquire(more)) {
        pooled += more;
      } else {
        Planning.check();
        overdrawn = Uninterruptibles.tryAcquireUninterruptibly(OVERDRAFT, POLL);
      }
    }
  }

  void release() {
    if (pooled > 0) {
      POOL.release(pooled);
      pooled = 0;
    }
    if (overdrawn) {
      OVERDRAFT.release();
      overdrawn = false;
    }
  }
}
