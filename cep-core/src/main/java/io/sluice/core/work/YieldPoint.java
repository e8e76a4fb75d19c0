package io.sluice.core.work;

import org.jspecify.annotations.Nullable;

/**
 * Where one thread's {@link Computation} can be stopped, or made to wait for a processor. Any loop
 * that can take much longer than a pass over its input calls {@link #pass}, which costs a few
 * loads.
 */
public final class YieldPoint {
  private static final ThreadLocal<YieldPoint> CURRENT = ThreadLocal.withInitial(YieldPoint::new);

  private Computation computation = Computation.UNSTOPPABLE;
  private long held;
  private volatile @Nullable Runnable pause;

  private YieldPoint() {}

  /** This thread's. Only {@link #preempt} is for other threads. */
  public static YieldPoint current() {
    return CURRENT.get();
  }

  /** Waits if the thread has been preempted, and throws if its work has been stopped. */
  public void pass() {
    Runnable wait = pause;
    if (wait != null) {
      pause = null;
      wait.run();
    }
    if (isStopped()) {
      throw new Computation.Stopped();
    }
  }

  public boolean isStopped() {
    return computation.isStopped();
  }

  /** The current time for the thread's expressions. */
  public long now() {
    return computation.clock.getAsLong();
  }

  /** Says how many bytes the thread's expressions hold now, or are about to, and then passes. */
  public void hold(long bytes) {
    count(bytes);
    pass();
  }

  /** Has the thread run the action at its next {@link #pass}; null takes that back. */
  public void preempt(@Nullable Runnable action) {
    pause = action;
  }

  Computation computation() {
    return computation;
  }

  /** Returns the computation that the thread was in. */
  Computation enter(Computation next) {
    count(0);
    Computation outer = computation;
    computation = next;
    return outer;
  }

  private void count(long bytes) {
    long change = bytes - held;
    if (change != 0) {
      held = bytes;
      computation.memory.accept(change);
    }
  }
}
