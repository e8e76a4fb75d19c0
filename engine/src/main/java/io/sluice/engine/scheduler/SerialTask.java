package io.sluice.engine.scheduler;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/** Work that is done in steps on a shared pool, and holds no thread while there is none to do. */
public final class SerialTask {
  /** A task whose step took longer is kept off the threads of guests, who must not wait for it. */
  private static final long QUICK_NANOS = 50_000_000;

  private final Executor pool;
  private final BooleanSupplier step;
  private final boolean relays;
  private final Activity activity;

  /** How often the task was woken since its current step began; 0 while it sleeps. */
  private final AtomicInteger wakeUps = new AtomicInteger();

  /** Whether its next step on the pool shows what a guest's work costs it. */
  private volatile boolean onTrial;

  /** Whether it has passed such a trial, and no step since has been slow. */
  private volatile boolean quick;

  private boolean visitsGuests = true;

  /** The step says whether it has more to do, in which case it first lets others have a turn. */
  SerialTask(Executor pool, BooleanSupplier step, boolean relays, Activity activity) {
    this.activity = activity;
    this.pool = pool;
    this.step = step;
    this.relays = relays;
  }

  /** Keeps it off the threads of guests for good. Called before it is first woken. */
  public void keepOnPool() {
    visitsGuests = false;
  }

  /** Makes sure that a step begins after this call. */
  public void wake() {
    if (wakeUps.getAndIncrement() == 0) {
      activity.begin();
      Relay relay = Relay.openTo(pool);
      if (relay == null) {
        onTrial = false;
        schedule();
      } else if (relay.isOnGuest() && !quick) {
        onTrial = visitsGuests;
        schedule();
      } else {
        relay.handTo(this);
      }
    }
  }

  void schedule() {
    pool.execute(relays ? () -> Relay.onPool(pool, this::run) : this::run);
  }

  /** Whether the task sleeps after this step. */
  boolean run() {
    wakeUps.set(1);
    long start = System.nanoTime();
    boolean hasMore;
    try {
      hasMore = step.getAsBoolean();
    } catch (RuntimeException | Error e) {
      // The next wake runs it again, as what failed may have been the heap.
      wakeUps.set(0);
      activity.end();
      throw e;
    }
    quick = (quick || onTrial) && System.nanoTime() - start < QUICK_NANOS;
    onTrial = false;
    boolean sleeps = !hasMore && wakeUps.compareAndSet(1, 0);
    if (sleeps) {
      activity.end();
    } else {
      schedule();
    }
    return sleeps;
  }
}
