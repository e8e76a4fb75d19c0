package io.sluice.engine.finite;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** One thread's right to compute, of which there are about as many as processors. */
final class Turn {
  private static final long LONGEST_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private final Semaphore turns;
  private long takenAt;

  Turn(Semaphore turns) {
    this.turns = turns;
  }

  void take() {
    turns.acquireUninterruptibly();
    takenAt = System.nanoTime();
  }

  void giveBack() {
    turns.release();
  }

  /** Lets those who wait go first, if this turn has been long. */
  void share() {
    if (turns.hasQueuedThreads() && System.nanoTime() - takenAt > LONGEST_NANOS) {
      giveBack();
      take();
    }
  }
}
