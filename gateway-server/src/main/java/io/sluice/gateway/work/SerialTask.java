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
    @Nullable SerialTask next;

    Baton(Executor pool) {
      this.pool = pool;
    }
  }

  /** Set while this thread is in the step of a relay. */
  private static final ThreadLocal<@Nullable Baton> BATON = new ThreadLocal<>();

  private final Executor pool;
  private final BooleanSupplier step;
  private final boolean relays;

  /** How often the task was woken since its current step began; 0 while it sleeps. */
  private final AtomicInteger wakeUps = new AtomicInteger();

  /** The step says whether it has more to do, in which case it first lets others have a turn. */
  SerialTask(Executor pool, BooleanSupplier step, boolean relays) {
    this.pool = pool;
    this.step = step;
    this.relays = relays;
  }

  /** Makes sure that a step begins after this call. */
  public void wake() {
    if (wakeUps.getAndIncrement() == 0) {
      Baton baton = BATON.get();
      if (baton != null && baton.next == null && baton.pool.equals(pool)) {
        baton.next = this;
      } else {
        schedule();
      }
    }
  }

  private void schedule() {
    pool.execute(relays ? this::relay : this::run);
  }

  /** Whether the task sleeps after this step. */
  private boolean run() {
    wakeUps.set(1);
    boolean sleeps = !step.getAsBoolean() && wakeUps.compareAndSet(1, 0);
    if (!sleeps) {
      schedule();
    }
    return sleeps;
  }

  private void relay() {
    relay(pool, this::run);
  }

  /** Does some work, and if that says that it is done, a step of the first task that it woke. */
  static void relay(Executor pool, BooleanSupplier work) {
    Baton baton = new Baton(pool);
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
