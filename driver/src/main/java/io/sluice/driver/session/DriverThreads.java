package io.sluice.driver.session;

import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** The driver's threads, which all connections share. They end when idle and keep no JVM alive. */
public final class DriverThreads {
  private static final ThreadFactory DAEMONS =
      task -> {
        Thread thread = new Thread(task, "sluice-driver");
        thread.setDaemon(true);
        return thread;
      };
  private static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(1, DAEMONS);
  private static final Executor WORKERS = Executors.newCachedThreadPool(DAEMONS);

  static {
    TIMER.setRemoveOnCancelPolicy(true);
    TIMER.setKeepAliveTime(1, TimeUnit.MINUTES);
    TIMER.allowCoreThreadTimeOut(true);
  }

  private DriverThreads() {}

  /** Repeats a task that does not block. */
  public static Future<?> every(long millis, Runnable task) {
    return TIMER.scheduleWithFixedDelay(task, millis, millis, TimeUnit.MILLISECONDS);
  }

  /** Runs a task that may block. */
  public static void run(Runnable task) {
    WORKERS.execute(task);
  }
}
