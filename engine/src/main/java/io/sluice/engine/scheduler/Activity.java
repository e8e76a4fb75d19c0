package io.sluice.engine.scheduler;

import io.sluice.core.work.YieldPoint;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** Counts an engine's tasks that run or are about to. Its own lock guards the count. */
final class Activity {
  /** Counts nothing, for an engine in which nobody waits for all tasks. */
  static final Activity UNCOUNTED = new Activity(false);

  private static final long STOP_CHECK_MILLIS = 100;

  private final boolean counts;
  private int tasks;

  Activity() {
    this(true);
  }

  private Activity(boolean counts) {
    this.counts = counts;
  }

  void begin() {
    if (counts) {
      add(1);
    }
  }

  void end() {
    if (counts) {
      add(-1);
    }
  }

  /** Runs an action on a pool, and counts it from now until it has ended. */
  void execute(Executor pool, Runnable action) {
    begin();
    pool.execute(
        () -> {
          try {
            action.run();
          } finally {
            end();
          }
        });
  }

  /** A task wakes the next before it ends, so this returns only when a whole chain has run. */
  void awaitIdle() throws InterruptedException {
    while (!isIdleSoon()) {
      YieldPoint.current().pass();
    }
  }

  private synchronized boolean isIdleSoon() throws InterruptedException {
    long until = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(STOP_CHECK_MILLIS);
    for (long left; tasks > 0 && (left = until - System.nanoTime()) > 0; ) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    return tasks == 0;
  }

  private synchronized void add(int change) {
    tasks += change;
    if (tasks == 0) {
      notifyAll();
    }
  }
}
