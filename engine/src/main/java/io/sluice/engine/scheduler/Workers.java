package io.sluice.engine.scheduler;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.sluice.core.time.Moment;
import io.sluice.core.time.WallClock;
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
  private static final long HEARTBEAT_MILLIS = 250;

  /** When the timer last ran, and for how long the process had stood still before that. */
  private record Heartbeat(long at, long paused) {
    long running(long monotonic) {
      return Math.min(monotonic, at + 2 * HEARTBEAT_MILLIS) - paused;
    }
  }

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

  private volatile Heartbeat heartbeat = new Heartbeat(WallClock.SYSTEM.monotonic(), 0);

  public Workers() {
    timer.setRemoveOnCancelPolicy(true);
    var unused =
        timer.scheduleWithFixedDelay(
            this::beat, HEARTBEAT_MILLIS, HEARTBEAT_MILLIS, TimeUnit.MILLISECONDS);
  }

  /**
   * The time for a stream's gate. Its monotonic part leaves out the time in which the process stood
   * still, as what a source sent meanwhile has yet to be read.
   */
  public Moment now() {
    Moment now = WallClock.SYSTEM.now();
    return new Moment(now.wall(), heartbeat.running(now.monotonic()), now.latest());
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
        after(
            pauseMillis,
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

  /**
   * Runs a short action by a time of the wall clock. That may step, so it may run early, to look
   * again.
   */
  public Future<?> at(long epochMillis, Runnable action) {
    return after(
        Math.min(epochMillis - WallClock.SYSTEM.millis(), WallClock.LONGEST_ALARM_MILLIS), action);
  }

  /** Runs a short action after a delay on the monotonic clock, or soon if that is not positive. */
  public Future<?> after(long millis, Runnable action) {
    return timer.schedule(action, Math.max(1, millis), TimeUnit.MILLISECONDS);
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

  private void beat() {
    // Reading the wall clock makes a step's probation begin.
    long monotonic = WallClock.SYSTEM.now().monotonic();
    heartbeat = new Heartbeat(monotonic, monotonic - heartbeat.running(monotonic));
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
