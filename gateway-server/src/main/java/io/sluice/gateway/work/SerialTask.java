package io.sluice.gateway.work;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Work that is done in steps on a shared pool, and holds no thread while there is none to do. */
public final class SerialTask {
  /** The first task of a pool that a relay's step has woken. */
  private static final class Baton {
    final Executor pool;
    final boolean onGuest;
    @Nullable SerialTask next;

    Baton(Executor pool, boolean onGuest) {
      this.pool = pool;
      this.onGuest = onGuest;
    }
  }

  /** A task whose step took longer is kept off the threads of guests, who must not wait for it. */
  private static final long QUICK_NANOS = 50_000_000;

  /** Set while this thread is in the step of a relay. */
  private static final ThreadLocal<@Nullable Baton> BATON = new ThreadLocal<>();

  private final Executor pool;
  private final BooleanSupplier step;
  private final boolean relays;

  /** How often the task was woken since its current step began; 0 while it sleeps. */
  private final AtomicInteger wakeUps = new AtomicInteger();

  /** Whether its next step on the pool shows what a guest's work costs it. */
  private volatile boolean onTrial;

  /** Whether it has passed such a trial, and no step since has been slow. */
  private volatile boolean quick;

  /** The step says whether it has more to do, in which case it first lets others have a turn. */
  SerialTask(Executor pool, BooleanSupplier step, boolean relays) {
    this.pool = pool;
    this.step = step;
    this.relays = relays;
  }

  /** Makes sure that a step begins after this call. */
  public void wake() {
    if (wakeUps.getAndIncrement() == 0) {
      Baton baton = freeBaton();
      if (baton != null && (quick || !baton.onGuest)) {
        baton.next = this;
      } else {
        onTrial = baton != null;
        schedule();
      }
    }
  }

  /** This thread's, if it is of this task's pool and no other task has taken it. */
  private @Nullable Baton freeBaton() {
    Baton baton = BATON.get();
    return baton != null && baton.next == null && baton.pool.equals(pool) ? baton : null;
  }

  private void schedule() {
    pool.execute(relays ? this::relay : this::run);
  }

  /** Whether the task sleeps after this step. */
  private boolean run() {
    wakeUps.set(1);
    long start = System.nanoTime();
    boolean hasMore = step.getAsBoolean();
    quick = (quick || onTrial) && System.nanoTime() - start < QUICK_NANOS;
    onTrial = false;
    boolean sleeps = !hasMore && wakeUps.compareAndSet(1, 0);
    if (!sleeps) {
      schedule();
    }
    return sleeps;
  }

  private void relay() {
    relay(new Baton(pool, false), this::run);
  }

  /** As a relay's step, for a thread that is not the pool's. */
  static void relayAsGuest(Executor pool, BooleanSupplier work) {
    relay(new Baton(pool, true), work);
  }

  /** Does some work, and if that says that it is done, a step of the first task that it woke. */
  private static void relay(Baton baton, BooleanSupplier work) {
    boolean done = false;
    BATON.set(baton);
    try {
      done = work.getAsBoolean();
    } finally {
      BATON.set(null);
      if (baton.next != null && done) {
        baton.next.run();
      } else if (baton.next != null) {
        baton.next.schedule();
      }
    }
  }
}
