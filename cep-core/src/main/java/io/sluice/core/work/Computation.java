package io.sluice.core.work;

import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * The work of one query, statement or stream, on whatever threads it runs. Any thread may stop it.
 */
public final class Computation {
  /** For work that must not be left half done. */
  public static final Computation UNSTOPPABLE = new Computation();

  /**
   * Unwinds stopped work. It is an error so that no handler of a row's failure takes it for one.
   */
  public static final class Stopped extends Error {
    private static final long serialVersionUID = 1;

    Stopped() {
      super("The work was stopped", null, false, false);
    }
  }

  final LongConsumer memory;
  final LongSupplier clock;
  private final Computation[] parents;
  private volatile boolean stopped;

  public Computation() {
    this(bytes -> {});
  }

  /**
   * One whose large values are counted.
   *
   * @param memory is told how many bytes more or fewer its expressions hold, and may stop it
   */
  public Computation(LongConsumer memory) {
    this(memory, System::currentTimeMillis);
  }

  /** One whose expressions read the current time, in epoch milliseconds, from that clock. */
  public Computation(LongConsumer memory, LongSupplier clock) {
    this(memory, clock, List.of());
  }

  private Computation(LongConsumer memory, LongSupplier clock, List<Computation> parents) {
    this.memory = memory;
    this.clock = clock;
    this.parents = parents.toArray(Computation[]::new);
  }

  /** Makes each of its threads throw {@link Stopped} at the next {@link YieldPoint}. */
  public void stop() {
    stopped = true;
  }

  public boolean isStopped() {
    for (Computation parent : parents) {
      if (parent.isStopped()) {
        return true;
      }
    }
    return stopped;
  }

  /** Does some of its work on this thread. */
  public <T> T call(Supplier<T> work) {
    YieldPoint point = YieldPoint.current();
    Computation outer = point.enter(this);
    try {
      return work.get();
    } finally {
      point.enter(outer);
    }
  }

  /** As {@link #run}, but stopping the computation that the thread is in stops the work too. */
  public void runWithin(Runnable work) {
    new Computation(memory, clock, List.of(this, YieldPoint.current().computation())).run(work);
  }

  public void run(Runnable work) {
    call(
        () -> {
          work.run();
          return true;
        });
  }
}
