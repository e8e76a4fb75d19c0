package io.sluice.engine.scheduler;

import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Does some work, and if that says that it is done, a step of the first task that it woke, in the
 * same thread.
 */
final class Relay {
  /** Set while this thread is in the work of a relay. */
  private static final ThreadLocal<@Nullable Relay> CURRENT = new ThreadLocal<>();

  private final Executor pool;
  private final boolean onGuest;
  private @Nullable SerialTask next;

  private Relay(Executor pool, boolean onGuest) {
    this.pool = pool;
    this.onGuest = onGuest;
  }

  static void onPool(Executor pool, BooleanSupplier work) {
    new Relay(pool, false).run(work);
  }

  /** For a thread that is not the pool's. */
  static void onGuest(Executor pool, BooleanSupplier work) {
    new Relay(pool, true).run(work);
  }

  /** This thread's, if it is for that pool's tasks and has none yet. */
  static @Nullable Relay openTo(Executor pool) {
    Relay relay = CURRENT.get();
    return relay != null && relay.next == null && relay.pool.equals(pool) ? relay : null;
  }

  boolean isOnGuest() {
    return onGuest;
  }

  void handTo(SerialTask task) {
    next = task;
  }

  private void run(BooleanSupplier work) {
    boolean done = false;
    CURRENT.set(this);
    try {
      done = work.getAsBoolean();
    } finally {
      CURRENT.set(null);
      if (next != null && done) {
        next.run();
      } else if (next != null) {
        next.schedule();
      }
    }
  }
}
