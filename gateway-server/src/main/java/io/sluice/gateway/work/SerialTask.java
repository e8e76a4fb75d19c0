package io.sluice.gateway.work;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/** Work that is done in steps on a shared pool, and holds no thread while there is none to do. */
public final class SerialTask {
  private final Executor pool;
  private final BooleanSupplier step;

  /** How often the task was woken since its current step began; 0 while it sleeps. */
  private final AtomicInteger wakeUps = new AtomicInteger();

  /** The step says whether it has more to do, in which case it first lets others have a turn. */
  SerialTask(Executor pool, BooleanSupplier step) {
    this.pool = pool;
    this.step = step;
  }

  /** Makes sure that a step begins after this call. */
  public void wake() {
    if (wakeUps.getAndIncrement() == 0) {
      pool.execute(this::run);
    }
  }

  private void run() {
    wakeUps.set(1);
    if (step.getAsBoolean() || !wakeUps.compareAndSet(1, 0)) {
      pool.execute(this::run);
    }
  }
}
