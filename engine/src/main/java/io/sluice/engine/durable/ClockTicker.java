package io.sluice.engine.durable;

import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.WallClock;
import io.sluice.engine.ingest.History;
import io.sluice.engine.journal.Sequence;
import io.sluice.engine.scheduler.Workers;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Tells a view that has a temporal filter the time. The rows that the clock moves are an entry of
 * the view's own, numbered among those of its inputs, so readers take them as they do any others.
 * While no row is due, the time moves between entries at no cost. Called on the view's task, except
 * where it says.
 */
final class ClockTicker {
  /** Unless a reader asks, rows that are due so close together share an entry. */
  private static final long PACE_MILLIS = 20;

  /** Alarms do not notice a step of the wall clock, so it is looked at this often. */
  private static final long LOOK_MILLIS = 500;

  /** After a restart, a reader waits so long for the sources to connect and give their backlog. */
  private static final long RESTART_PATIENCE_MILLIS = 5000;

  private static final long UNTOLD = Long.MIN_VALUE;

  private final DurableQuery view;
  private final Workers workers;
  private final Sequence sequence;
  private final long pace;
  private final CutActions requests = new CutActions();
  private final AtomicLong lastRequest = new AtomicLong();
  private final long startedAt = WallClock.SYSTEM.monotonic();
  private volatile @Nullable Future<?> alarm;
  private boolean standsStill;
  private long alarmAt;
  private long told = UNTOLD;
  private long lastTickAt;

  /** The last request that came before the clock was read for the last tick. */
  private long tickedRequest;

  /** The number that the next tick waits to have, and that of the last. */
  private long nextEntry;

  private long lastEntry;
  private boolean hasJustTicked;

  ClockTicker(DurableQuery view, Workers workers, Sequence sequence) {
    this.view = view;
    this.workers = workers;
    this.sequence = sequence;
    // A manual clock may stop at any time, and no row that is due by then may be left.
    this.pace = workers.manualClock().isPresent() ? 0 : PACE_MILLIS;
  }

  /**
   * Completes once an entry has each change that is due by now, or with false if its clock waits
   * for a source. Safe on any thread.
   */
  CompletableFuture<Boolean> request() {
    return requests.add(lastRequest.incrementAndGet(), () -> !standsStill, unused -> {});
  }

  /** Safe on any thread. */
  boolean isAwaited() {
    return !requests.isEmpty();
  }

  /** The rows that the clock has moved belong to this entry, or to a later one. */
  long lastEntry() {
    return lastEntry;
  }

  /** Called between entries, with all rows sealed. Says whether it may have given more. */
  boolean tick() {
    long due = view.query().circuit().wallDeadline();
    if (told != UNTOLD && due > told) {
      requests.runDue(request -> request <= tickedRequest);
    }
    if (hasJustTicked) {
      // What waits for a cut gets its turn, however many rows are due.
      hasJustTicked = false;
      view.wake();
      return false;
    }
    return view.changes().isRecovering() ? tickAsStored(due) : tickToPresent(due);
  }

  /** Safe on any thread. */
  void close(SluiceException reason) {
    requests.fail(reason);
    cancelAlarm();
  }

  /** Goes to the time that the stored changes had reached, so that none is taken back. */
  private boolean tickAsStored(long due) {
    long stored = view.changes().storedTime();
    if (due <= stored) {
      give(stored);
    }
    return due <= stored;
  }

  private boolean tickToPresent(long due) {
    long request = lastRequest.get();
    long now = workers.clock().millis();
    standsStill = waitsForSource();
    if (standsStill) {
      // The next tick must come after the backlog.
      nextEntry = 0;
      if (told != UNTOLD || WallClock.SYSTEM.monotonic() - startedAt > RESTART_PATIENCE_MILLIS) {
        requests.runDue(asked -> asked <= request);
      }
      // A source comes back in real time, whatever the engine's clock does.
      long pause = isAwaited() ? PACE_MILLIS : LOOK_MILLIS;
      setAlarm(now + pause, ring -> workers.after(pause, ring));
      return false;
    }
    if (told != UNTOLD && told <= now && told < due) {
      if (told < Math.min(now, due - 1)) {
        told = Math.min(now, due - 1);
        view.query().circuit().onWallClock(told);
      }
      if (now < due) {
        requests.runDue(asked -> asked <= request);
      }
      long next = Math.max(due, lastTickAt + pace);
      if (now < due || (now < next && !isAwaited())) {
        setAlarm(next, ring -> workers.at(next, LOOK_MILLIS, ring));
        return false;
      }
    }
    if (nextEntry <= view.changes().lastNumber()) {
      nextEntry = sequence.next();
    }
    // Either wakes the view when it has changed.
    if (view.isCrowded() || !view.query().hasPassed(nextEntry)) {
      return false;
    }
    told = now;
    lastTickAt = now;
    tickedRequest = request;
    lastEntry = nextEntry;
    give(now);
    return true;
  }

  /** An outage must not look like silent devices. A view that is new needs a first time, though. */
  private boolean waitsForSource() {
    return (told != UNTOLD || view.query().circuit().isRestored())
        && !view.histories().stream().allMatch(History::isCaughtUp);
  }

  private void give(long time) {
    view.query().onWallClock(time);
    hasJustTicked = true;
    view.wake();
  }

  private void setAlarm(long time, Function<Runnable, Future<?>> timer) {
    if (alarm == null || time < alarmAt) {
      cancelAlarm();
      alarmAt = time;
      alarm = timer.apply(() -> view.query().execute(this::ring));
    }
  }

  private void ring() {
    cancelAlarm();
    alarm = null;
  }

  private void cancelAlarm() {
    Future<?> set = alarm;
    if (set != null) {
      set.cancel(false);
    }
  }
}
