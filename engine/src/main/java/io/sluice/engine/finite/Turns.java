package io.sluice.engine.finite;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The rights to compute, one for each processor, and the threads that use them. */
final class Turns {
  private final int count = Math.max(2, Runtime.getRuntime().availableProcessors());
  private final Semaphore free = new Semaphore(count, true);

  /** Its threads end when idle, so it needs no closing. */
  private final Executor threads =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          5,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          new ThreadFactoryBuilder().setNameFormat("sluice-select-%d").setDaemon(true).build());

  int count() {
    return count;
  }

  Turn newTurn() {
    return new Turn(free);
  }

  /** Runs work that takes its own turns. */
  void start(Runnable work) {
    threads.execute(work);
  }

  /** Runs the work in a turn that no query waits for, if there is one. */
  boolean tryStart(Runnable work) {
    if (isContended() || !free.tryAcquire()) {
      return false;
    }
    try {
      threads.execute(
          () -> {
            try {
              work.run();
            } finally {
              free.release();
            }
          });
      return true;
    } catch (RuntimeException | Error e) {
      free.release();
      throw e;
    }
  }

  boolean isContended() {
    return free.hasQueuedThreads();
  }
}
