package io.sluice.engine.scheduler;

import static java.util.Objects.requireNonNull;

import io.sluice.core.work.YieldPoint;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A pool in which so many tasks at a time have a turn, and none can keep it from the others. While
 * any waits, a task that has had its slice of time loses its turn, and the next starts on another
 * thread. The overdue task goes on to its next {@link YieldPoint}, and there waits for a turn in
 * the slow lane. So fairness needs no help from the task. Its own lock guards all that changes.
 */
public final class Lane implements Executor {
  private static final long TICK_MILLIS = 10;

  /** With no task ended for so long, the lane is stuck rather than busy. */
  private static final int STUCK_TICKS = 20;

  /**
   * Each overdue task holds a thread, so in a busy lane so many of them add a slice to the next.
   */
  private static final int OVERDUE_PER_SLICE = 16;

  private static final long STOP_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final int width;
  private final int sliceTicks;
  private final @Nullable Lane slow;
  private final Executor threads;
  private final ScheduledExecutorService watchdog;
  private final List<Turn> holders = new ArrayList<>();
  private final Deque<Turn> waiting = new ArrayDeque<>();
  private final Set<Turn> overdue = new HashSet<>();
  private volatile boolean contended;
  private boolean watched;
  private int ticksWithoutEnd;

  /**
   * An empty one.
   *
   * @param slow where its overdue tasks take turns; with null they just go on
   * @param threads must start each task at once
   */
  Lane(
      int width,
      long sliceMillis,
      @Nullable Lane slow,
      Executor threads,
      ScheduledExecutorService watchdog) {
    this.width = width;
    this.sliceTicks = (int) (sliceMillis / TICK_MILLIS);
    this.slow = slow;
    this.threads = threads;
    this.watchdog = watchdog;
  }

  public int width() {
    return width;
  }

  @Override
  public void execute(Runnable task) {
    start(turn -> task.run());
  }

  /** As {@link #execute}, for a task that may give its turn up for a while. */
  public void start(Consumer<Turn> task) {
    enqueue(new Turn(task));
  }

  /** Starts the task if a processor is free that no other wants. */
  public synchronized boolean tryExecute(Runnable task) {
    boolean free = !isContended() && holders.size() + (slow == null ? 0 : slow.inUse()) < width;
    if (free) {
      execute(task);
    }
    return free;
  }

  /** Whether a task waits for a turn, here or in the slow lane. */
  public boolean isContended() {
    return contended || (slow != null && slow.contended);
  }

  private synchronized int inUse() {
    return holders.size();
  }

  private synchronized void enqueue(Turn turn) {
    waiting.add(turn);
    grant();
  }

  /** Takes a turn out of the lane, and returns a new task for its thread if it may take one. */
  private synchronized @Nullable Turn leave(Turn turn, boolean takesNext) {
    if (!holders.remove(turn) && !overdue.remove(turn)) {
      waiting.remove(turn);
    }
    ticksWithoutEnd = 0;
    Turn next = waiting.peek();
    boolean takes = takesNext && next != null && next.thread == null && holders.size() < width;
    if (takes) {
      holders.add(waiting.remove());
    }
    grant();
    return takes ? next : null;
  }

  private void grant() {
    while (holders.size() < width && !waiting.isEmpty() && waiting.element().proceed()) {
      holders.add(waiting.remove());
    }
    if (contended == waiting.isEmpty()) {
      contended = !waiting.isEmpty();
    }
    if (contended && !watched) {
      watched = true;
      var unused = watchdog.schedule(this::tick, TICK_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  /** Time is counted in ticks, so that a pause of the whole process makes no task overdue. */
  private synchronized void tick() {
    watched = false;
    if (waiting.isEmpty()) {
      return;
    }
    boolean stuck = ++ticksWithoutEnd > STUCK_TICKS;
    int slice = stuck ? sliceTicks : sliceTicks * (1 + overdue.size() / OVERDUE_PER_SLICE);
    for (Turn turn : List.copyOf(holders)) {
      Thread thread = turn.thread;
      // Where tasks queue for a lock, as checkpoints do, more threads would only queue too.
      boolean excused = thread == null || (!stuck && thread.getState() == Thread.State.BLOCKED);
      if (!excused && ++turn.ticks > slice) {
        holders.remove(turn);
        overdue.add(turn);
        turn.preempt();
      }
    }
    grant();
  }

  private void work(Turn first) {
    // An interrupt means that the engine has stopped.
    for (Turn turn = first; turn != null; ) {
      boolean ended = false;
      Turn current = turn;
      try {
        current.run();
        ended = !Thread.currentThread().isInterrupted();
      } finally {
        turn = current.giveBack(ended);
      }
    }
  }

  /** One task's place in its lane. For the task's own thread. */
  public final class Turn {
    private final Consumer<Turn> task;
    private volatile @Nullable Thread thread;
    private volatile boolean granted;
    private @Nullable YieldPoint point;
    private boolean slowed;
    private int ticks;

    private Turn(Consumer<Turn> task) {
      this.task = task;
    }

    /** Runs work that may wait for long, and leaves the processor to others meanwhile. */
    public <T> T without(Supplier<T> work) {
      var unused = giveBack(false);
      try {
        return work.get();
      } finally {
        await(Lane.this);
      }
    }

    private void run() {
      point = YieldPoint.current();
      thread = Thread.currentThread();
      task.accept(this);
    }

    /** Lets it begin or go on. False if there is no thread for it now. */
    private boolean proceed() {
      if (thread != null) {
        granted = true;
        LockSupport.unpark(thread);
        return true;
      }
      try {
        threads.execute(() -> work(this));
        return true;
      } catch (OutOfMemoryError noThread) {
        return false;
      }
    }

    private void preempt() {
      Lane next = slow;
      if (next != null) {
        requireNonNull(point).preempt(() -> moveTo(next));
      }
    }

    private void moveTo(Lane next) {
      if (slowed) {
        var unused = next.leave(this, false);
      }
      slowed = true;
      await(next);
    }

    /** Work that has been stopped needs no turn to unwind. */
    private void await(Lane lane) {
      granted = false;
      ticks = 0;
      lane.enqueue(this);
      while (!granted
          && !requireNonNull(point).isStopped()
          && !Thread.currentThread().isInterrupted()) {
        LockSupport.parkNanos(STOP_CHECK_NANOS);
      }
    }

    private @Nullable Turn giveBack(boolean takesNext) {
      if (slowed) {
        slowed = false;
        var unused = requireNonNull(slow).leave(this, false);
      }
      Turn next = leave(this, takesNext);
      requireNonNull(point).preempt(null);
      return next;
    }
  }
}
