package io.sluice.engine.scheduler;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import io.sluice.core.work.YieldPoint;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongUnaryOperator;

/**
 * An engine's clock that moves only when it is told to. It stops at each alarm on its way until the
 * engine has done all that follows from it, so a jump gives the same rows as many small steps. Its
 * own lock guards the alarms and changes of the time.
 */
public final class ManualClock {
  private static final long STOP_CHECK_MILLIS = 100;

  private final Activity activity;
  private final Executor ringer;
  private final NavigableSet<Alarm> alarms =
      new TreeSet<>(
          Comparator.<Alarm>comparingLong(alarm -> alarm.at)
              .thenComparingLong(alarm -> alarm.serial));

  /** Held by the one caller that moves the clock. */
  private final ReentrantLock moving = new ReentrantLock();

  private volatile long time;
  private long serials;

  ManualClock(long start, Activity activity, Executor ringer) {
    this.time = start;
    this.activity = activity;
    this.ringer = ringer;
  }

  public long millis() {
    return time;
  }

  /**
   * Moves on, and returns once all that is due by then has happened.
   *
   * @param target gives the time to go to from the present one, and no earlier one
   */
  public void advance(LongUnaryOperator target) throws InterruptedException {
    while (!moving.tryLock(STOP_CHECK_MILLIS, TimeUnit.MILLISECONDS)) {
      YieldPoint.current().pass();
    }
    try {
      long end = target.applyAsLong(time);
      do {
        YieldPoint.current().pass();
        awaitIdle();
      } while (step(end));
    } finally {
      moving.unlock();
    }
  }

  /** Returns once the engine has nothing left to do at the present time. */
  public void awaitIdle() throws InterruptedException {
    activity.awaitIdle();
  }

  synchronized Future<?> at(long epochMillis, Runnable action) {
    Alarm alarm = new Alarm(epochMillis, serials++, action);
    if (epochMillis <= time) {
      activity.execute(ringer, alarm);
    } else {
      alarms.add(alarm);
    }
    return alarm;
  }

  /** Rings the next alarm, or else goes to the end. False if it was there with none due. */
  private synchronized boolean step(long end) {
    if (!alarms.isEmpty() && alarms.first().at <= end) {
      Alarm next = requireNonNull(alarms.pollFirst());
      time = next.at;
      activity.execute(ringer, next);
      return true;
    }
    boolean moves = time < end;
    time = end;
    return moves;
  }

  private synchronized void remove(Alarm alarm) {
    alarms.remove(alarm);
  }

  private final class Alarm extends FutureTask<Boolean> {
    final long at;
    final long serial;

    Alarm(long at, long serial, Runnable action) {
      super(action, true);
      this.at = at;
      this.serial = serial;
    }

    @Override
    protected void done() {
      remove(this);
    }

    /** Nobody asks for its result, so a fault must reach the thread's handler. */
    @Override
    protected void setException(Throwable fault) {
      super.setException(fault);
      Throwables.throwIfUnchecked(fault);
    }
  }
}
