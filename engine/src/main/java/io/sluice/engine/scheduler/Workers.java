package io.sluice.engine.scheduler;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** An engine's few threads. They are daemons, so that an embedded engine keeps no JVM alive. */
public final class Workers implements AutoCloseable {
  private static final int CLOSING_THREADS = 4;
  private static final int WAITING_THREADS = 32;
  private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(10);

  private final ExecutorService computing =
      pool("sluice-worker-%d", Math.max(2, Runtime.getRuntime().availableProcessors()));
  private final ExecutorService closing = pool("sluice-closer-%d", CLOSING_THREADS);
  private final ExecutorService waiting = pool("sluice-lookup-%d", WAITING_THREADS);

  /**
   * Needs no bound of its own: each journal, view and standing query has one piece of work at a
   * time.
   */
  private final ExecutorService blocking =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          5,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          daemons("sluice-writer-%d"),
          new ThreadPoolExecutor.DiscardPolicy());

  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(
          1, daemons("sluice-timer-%d"), new ThreadPoolExecutor.DiscardPolicy());

  public Workers() {
    timer.setRemoveOnCancelPolicy(true);
  }

  /** A task whose steps run on the shared pool, never two at once. A step must not block. */
  public SerialTask serial(BooleanSupplier step) {
    return new SerialTask(computing, step, false);
  }

  /**
   * As {@link #serial}, for steps that end by waking another task. If nothing else is left to do,
   * that one goes on in the same thread, which saves waking a second.
   */
  public SerialTask serialRelay(BooleanSupplier step) {
    return new SerialTask(computing, step, true);
  }

  /**
   * Runs an action that hands a task much data, and then a step of that task, in this thread. The
   * data is still in this processor's cache, and no other thread has to be woken. A task that has
   * not shown itself to be quick stays on the pool.
   */
  public void relay(Runnable action) {
    Relay.onGuest(
        computing,
        () -> {
          action.run();
          return true;
        });
  }

  /** As {@link #serial}, for steps that wait for the disk or a sink. */
  public SerialTask serialBlocking(BooleanSupplier step) {
    return new SerialTask(blocking, step, false);
  }

  /** Runs an action that waits for the disk or a source. */
  public void block(Runnable action) {
    blocking.execute(action);
  }

  /** Runs an action that may wait, again and again, with a pause before each time. */
  public void repeat(long pauseMillis, Runnable action) {
    var unused =
        at(
            System.currentTimeMillis() + pauseMillis,
            () ->
                block(
                    () -> {
                      try {
                        action.run();
                      } finally {
                        repeat(pauseMillis, action);
                      }
                    }));
  }

  /** Runs a short action at a time of the wall clock, or soon if that has passed. */
  public Future<?> at(long epochMillis, Runnable action) {
    return timer.schedule(
        action, Math.max(1, epochMillis - System.currentTimeMillis()), TimeUnit.MILLISECONDS);
  }

  /** Runs an action that may block for a while, such as a disconnect from a broker. */
  public void cleanUp(Runnable action) {
    closing.execute(action);
  }

  /** Runs a call that waits for an outside database. */
  public void callOutside(Runnable call) {
    waiting.execute(call);
  }

  @Override
  public void close() {
    waiting.shutdownNow();
    blocking.shutdownNow();
    timer.shutdownNow();
    computing.shutdownNow();
    closing.shutdown();
    try {
      closing.awaitTermination(CLOSING_PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static ExecutorService pool(String names, int size) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            size,
            size,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            daemons(names),
            new ThreadPoolExecutor.DiscardPolicy());
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  private static ThreadFactory daemons(String names) {
    return new ThreadFactoryBuilder().setNameFormat(names).setDaemon(true).build();
  }
}
