package io.sluice.benchmarks.harness;

import static java.util.Objects.requireNonNull;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Iterator;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Hands blocks of events to one running query, and finds its events per CPU-second of the whole
 * process. The first blocks warm it up, until the JIT compiler has gone quiet. The time in which a
 * block is made is not counted. For one thread at a time.
 */
public final class Meter<B> implements Iterator<B> {
  /**
   * How long to go on.
   *
   * @param filling the events after which the query's state has stopped growing; warm-up is no
   *     shorter, and at {@link Scale#CHECK} there are no others
   * @param measured the events to measure, unless the time is up first
   * @param warmUp the CPU time after which warm-up ends though the compiler is still at work
   * @param time the CPU time after which no further block is measured
   */
  public record Plan(long filling, long measured, Duration warmUp, Duration time) {}

  /** The compiler is judged over stretches of this much CPU time. */
  private static final long STRETCH_NANOS = 400_000_000;

  /** The share of a stretch below which the compiler counts as quiet. */
  private static final double QUIET = 0.05;

  private record Reading(long events, long nanos, long wallNanos, long compilerNanos) {
    double compilerShareSince(Reading earlier) {
      return (double) (compilerNanos - earlier.compilerNanos) / (nanos - earlier.nanos);
    }
  }

  private final Scale scale;
  private final Plan plan;
  private final int blockSize;
  private final Supplier<B> blocks;
  private long events;
  private long makingNanos;
  private @Nullable Reading first;
  private @Nullable Reading stretch;
  private @Nullable Reading start;
  private @Nullable Reading end;

  public Meter(Scale scale, Plan plan, int blockSize, Supplier<B> blocks) {
    this.scale = scale;
    this.plan = plan;
    this.blockSize = blockSize;
    this.blocks = blocks;
  }

  /** The CPU time of all threads so far. */
  public static long processNanos() {
    return ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
        .getProcessCpuTime();
  }

  @Override
  public boolean hasNext() {
    if (end != null) {
      return false;
    }
    Reading now =
        new Reading(
            events,
            processNanos() - makingNanos,
            System.nanoTime() - makingNanos,
            TimeUnit.MILLISECONDS.toNanos(
                ManagementFactory.getCompilationMXBean().getTotalCompilationTime()));
    if (start == null) {
      start = scale == Scale.CHECK || isWarm(now) ? now : null;
    } else if (scale == Scale.CHECK) {
      end = events >= plan.filling ? now : null;
    } else if (events - start.events >= plan.measured
        || now.nanos - start.nanos >= plan.time.toNanos()) {
      // A compilation shows only once it is over, so a stretch may have seemed quiet that was not.
      if (isSettled(start, now)) {
        end = now;
      } else {
        start = now;
      }
    }
    return end == null;
  }

  @Override
  public B next() {
    long before = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    B block = blocks.get();
    makingNanos += ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - before;
    events += blockSize;
    return block;
  }

  /** All that it has handed out, those of the warm-up too. */
  public long events() {
    return events;
  }

  /** For when the last block has been taken. */
  public double rate() {
    Reading from = requireNonNull(start);
    Reading to = requireNonNull(end);
    return 1e9 * (to.events - from.events) / Math.max(1, to.nanos - from.nanos);
  }

  /** As {@link #rate}, by the wall clock. */
  public double wallRate() {
    Reading from = requireNonNull(start);
    Reading to = requireNonNull(end);
    return 1e9 * (to.events - from.events) / Math.max(1, to.wallNanos - from.wallNanos);
  }

  @Override
  public String toString() {
    Reading from = requireNonNull(start);
    Reading to = requireNonNull(end);
    return String.format(
        Locale.ROOT,
        "%,d events to warm up, then %,d in %.2f CPU-seconds, with the compiler at work for %.0f%%"
            + " of that",
        from.events,
        to.events - from.events,
        (to.nanos - from.nanos) / 1e9,
        100 * to.compilerShareSince(from));
  }

  private boolean isWarm(Reading now) {
    if (first == null || stretch == null) {
      first = now;
      stretch = now;
    }
    if (now.nanos - stretch.nanos < STRETCH_NANOS) {
      return false;
    }
    boolean warm = stretch.events >= plan.filling && isSettled(stretch, now);
    stretch = now;
    return warm;
  }

  private boolean isSettled(Reading from, Reading to) {
    return to.compilerShareSince(from) < QUIET
        || from.nanos - requireNonNull(first).nanos >= plan.warmUp.toNanos();
  }
}
