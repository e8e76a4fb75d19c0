package io.sluice.engine.scheduler;

import com.google.common.math.LongMath;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.sluice.core.time.Moment;
import io.sluice.core.time.WallClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** An engine's few threads. They are daemons, so that an embedded engine keeps no JVM alive. */
public final class Workers implements AutoCloseable {
  private static final int PROCESSORS = Math.max(2, Runtime.getRuntime().availableProcessors());
  private static final long SLICE_MILLIS = 20;
  private static final long WRITER_SLICE_MILLIS = 50;
  private static final int CLOSING_THREADS = 4;
  private static final int WAITING_THREADS = 32;
  private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(10);
  private static final long HEARTBEAT_MILLIS = 250;
  private static final long IDLE_SECONDS = 5;

  /** When the timer last ran, and for how long the process had stood still before that. */
  private record Heartbeat(long at, long paused) {
    long running(long monotonic) {
      return Math.min(monotonic, at + 2 * HEARTBEAT_MILLIS) - paused;
    }
  }

  private final List<ExecutorService> laneThreads = new ArrayList<>();
  private final ScheduledThreadPoolExecutor watchdog =
      new ScheduledThreadPoolExecutor(
          1, daemons("sluice-watchdog-%d"), new ThreadPoolExecutor.DiscardPolicy());

  /** Its tasks come with their threads. */
  private final Lane slow = new Lane(PROCESSORS, SLICE_MILLIS, null, Runnable::run, watchdog);

  private final Lane computing = lane("sluice-worker-%d", PROCESSORS, SLICE_MILLIS, slow);

  /** Never interrupted, as that would close the files that a SELECT shares with others. */
  private final Lane selecting =
      new Lane(PROCESSORS, SLICE_MILLIS, slow, onDemand("sluice-select-%d"), watchdog);

  private final Lane blocking =
      lane("sluice-writer-%d", WAITING_THREADS, WRITER_SLICE_MILLIS, null);
  private final Lane sending = lane("sluice-sender-%d", WAITING_THREADS, WRITER_SLICE_MILLIS, null);
  private final Lane slowSending =
      lane("sluice-slow-sender-%d", Integer.MAX_VALUE, WRITER_SLICE_MILLIS, null);
  private final Lane alarms = lane("sluice-alarm-%d", 1, SLICE_MILLIS, null);
  private final ExecutorService merging = pool("sluice-merger-%d", PROCESSORS);
  private final ExecutorService closing = pool("sluice-closer-%d", CLOSING_THREADS);
  private final ExecutorService waiting = pool("sluice-lookup-%d", WAITING_THREADS);

  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(
          1, daemons("sluice-timer-%d"), new ThreadPoolExecutor.DiscardPolicy());

  private volatile Heartbeat heartbeat = new Heartbeat(WallClock.SYSTEM.monotonic(), 0);

  private final Activity activity;
  private final @Nullable ManualClock manualClock;
  private final WallClock clock;

  public Workers() {
    this(OptionalLong.empty());
  }

  /** With a start, in epoch milliseconds, its clock is a manual one. */
  public Workers(OptionalLong clockStart) {
    activity = clockStart.isPresent() ? new Activity() : Activity.UNCOUNTED;
    manualClock =
        clockStart.isPresent() ? new ManualClock(clockStart.getAsLong(), activity, alarms) : null;
    clock = manualClock == null ? WallClock.SYSTEM : WallClock.steady(manualClock::millis);
    timer.setRemoveOnCancelPolicy(true);
    watchdog.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
    watchdog.allowCoreThreadTimeOut(true);
    var unused =
        timer.scheduleWithFixedDelay(
            this::beat, HEARTBEAT_MILLIS, HEARTBEAT_MILLIS, TimeUnit.MILLISECONDS);
  }

  /** The engine's clock, for all that decides a result. Waits and timeouts take real time. */
  public WallClock clock() {
    return clock;
  }

  public Optional<ManualClock> manualClock() {
    return Optional.ofNullable(manualClock);
  }

  /**
   * The time for a stream's gate. Its monotonic part leaves out the time in which the process stood
   * still, as what a source sent meanwhile has yet to be read.
   */
  public Moment now() {
    Moment now = clock.now();
    return manualClock != null
        ? now
        : new Moment(now.wall(), heartbeat.running(now.monotonic()), now.latest());
  }

  /** A task whose steps run on the shared pool, never two at once. A step must not block. */
  public SerialTask serial(BooleanSupplier step) {
    return new SerialTask(computing, step, false, activity);
  }

  /**
   * As {@link #serial}, for steps that end by waking another task. If nothing else is left to do,
   * that one goes on in the same thread, which saves waking a second.
   */
  public SerialTask serialRelay(BooleanSupplier step) {
    return new SerialTask(computing, step, true, activity);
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

  /** As {@link #serial}, for steps that wait for the disk. */
  public SerialTask serialBlocking(BooleanSupplier step) {
    return new SerialTask(blocking, step, false, activity);
  }

  /**
   * As {@link #serial}, for steps that wait for a sink. No write to the disk queues behind them.
   * While it {@code isSlow} a step gets a thread at once, and takes no turn from those that are
   * quick.
   */
  public SerialTask serialSending(BooleanSupplier step, BooleanSupplier isSlow) {
    return new SerialTask(
        task -> (isSlow.getAsBoolean() ? slowSending : sending).execute(task),
        step,
        false,
        activity);
  }

  /** Runs an action that waits for the disk or a source. */
  public void block(Runnable action) {
    activity.execute(blocking, action);
  }

  /** Runs a flush or a merge of a view's table. */
  public void merge(Runnable action) {
    merging.execute(action);
  }

  /** Where plain SELECTs run. */
  public Lane selecting() {
    return selecting;
  }

  /** Runs an action that may wait, again and again, with a pause before each time. */
  public void repeat(long pauseMillis, Runnable action) {
    Runnable once =
        () -> {
          try {
            action.run();
          } finally {
            repeat(pauseMillis, action);
          }
        };
    var unused = timer.schedule(() -> block(once), Math.max(1, pauseMillis), TimeUnit.MILLISECONDS);
  }

  /**
   * Runs a short action by a time of the engine's clock. That may step, so it may run early, to
   * look again.
   */
  public Future<?> at(long epochMillis, Runnable action) {
    return at(epochMillis, WallClock.LONGEST_ALARM_MILLIS, action);
  }

  /** As {@link #at(long, Runnable)}, for one that is to notice a step within so long. */
  public Future<?> at(long epochMillis, long lookMillis, Runnable action) {
    return manualClock != null
        ? manualClock.at(epochMillis, action)
        : after(
            Math.min(LongMath.saturatedSubtract(epochMillis, clock.millis()), lookMillis), action);
  }

  /**
   * Runs a short action after a delay in real time, or soon if that is not positive. One that waits
   * for a lock after all holds up no other for long.
   */
  public Future<?> after(long millis, Runnable action) {
    return timer.schedule(
        () -> activity.execute(alarms, action), Math.max(1, millis), TimeUnit.MILLISECONDS);
  }

  /** Runs an action that may block for a while, such as a disconnect from a broker. */
  public void cleanUp(Runnable action) {
    closing.execute(action);
  }

  /** Runs a call that waits for an outside database. */
  public void callOutside(Runnable call) {
    activity.execute(waiting, call);
  }

  @Override
  public void close() {
    waiting.shutdownNow();
    merging.shutdownNow();
    timer.shutdownNow();
    laneThreads.forEach(ExecutorService::shutdownNow);
    watchdog.shutdownNow();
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

  private Lane lane(String names, int width, long sliceMillis, @Nullable Lane overdue) {
    ExecutorService threads = onDemand(names);
    laneThreads.add(threads);
    return new Lane(width, sliceMillis, overdue, threads, watchdog);
  }

  /** Its threads end when idle. */
  private static ExecutorService onDemand(String names) {
    return new ThreadPoolExecutor(
        0,
        Integer.MAX_VALUE,
        IDLE_SECONDS,
        TimeUnit.SECONDS,
        new SynchronousQueue<>(),
        daemons(names),
        new ThreadPoolExecutor.DiscardPolicy());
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
