package io.sluice.planner.limit;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.work.Computation;
import io.sluice.core.work.YieldPoint;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The planning of one statement. It is bound to the thread, as most of the work is in Calcite's
 * calls to classes that all statements share.
 */
public final class Planning implements AutoCloseable {
  /** Calcite writes one term as up to a few nodes of algebra. */
  private static final int NODES_PER_TERM = 6;

  private static final long DEEP_STACK_BYTES = 64L << 20;
  private static final ThreadLocal<@Nullable Planning> CURRENT = new ThreadLocal<>();

  private final Computation computation;
  private final @Nullable Planning outer = CURRENT.get();
  private final PlanningMemory memory = new PlanningMemory();
  private Predicate<Object> covered = subject -> true;
  private boolean keepsMemory = true;
  private boolean limited = true;
  private volatile boolean running;
  private boolean onDeepStack;
  private long nodes;
  private int programs;

  /**
   * Covers what this thread plans until it is closed. That stops when this computation does, or the
   * one that the thread is in.
   */
  public Planning(Computation computation) {
    this.computation = computation;
    CURRENT.set(this);
  }

  /**
   * For a statement that goes on to wait for locks or to plan other objects. From now on only the
   * subjects that pass the test can be stopped, and memory is held only during each {@link #run}.
   */
  public void narrowTo(Predicate<Object> subjects) {
    covered = subjects;
    keepsMemory = false;
    memory.release();
  }

  /** Whether it is at work, or waits for memory. Any thread may ask. */
  public boolean isRunning() {
    return running;
  }

  @Override
  public void close() {
    memory.release();
    CURRENT.set(outer);
  }

  /**
   * Plans a text or a tree of syntax. Work that overflows the thread's stack is done again on a
   * deep one, since Calcite recurses along each chain of operators.
   */
  public static <T> T run(Object subject, Supplier<T> work) {
    Planning current = CURRENT.get();
    if (current != null && current.running) {
      return work.get();
    }
    if (current != null && current.covered.test(subject)) {
      AtomicReference<T> result = new AtomicReference<>();
      current.computation.runWithin(() -> result.set(current.runHere(work)));
      return requireNonNull(result.get());
    }
    try (Planning own = new Planning(Computation.UNSTOPPABLE)) {
      return Computation.UNSTOPPABLE.call(() -> own.runHere(work));
    }
  }

  /**
   * Does work that plans stored definitions. They were admitted when they were made, perhaps by
   * another release or in a larger heap, so no {@link PlanningLimit} keeps them from their state.
   */
  public static <T> T admitted(Supplier<T> work) {
    try (Planning stored = new Planning(Computation.UNSTOPPABLE)) {
      stored.limited = false;
      stored.narrowTo(subject -> true);
      return work.get();
    }
  }

  /** False within {@link #admitted}. */
  public static boolean isOfNewStatement() {
    Planning current = CURRENT.get();
    return current == null || current.limited;
  }

  /** Throws {@link Computation.Stopped} if the statement has been cancelled. */
  public static void check() {
    YieldPoint.current().pass();
  }

  /** Waits until there is memory for a statement of so many terms. */
  public static void reserve(long terms) {
    Planning current = CURRENT.get();
    if (current != null && current.running) {
      current.memory.growTo(terms);
    }
  }

  /**
   * Counts nodes of algebra as they are made, for what grows in ways that the text does not show.
   */
  public static void count(long more) {
    Planning current = CURRENT.get();
    if (current != null && current.running) {
      check();
      current.nodes += more;
      admitNodes(current.nodes);
    }
  }

  /** Refuses expressions of so many nodes, or waits until there is memory for them. */
  public static void admitNodes(long nodes) {
    PlanningLimit.TERMS.check(nodes / NODES_PER_TERM);
    reserve(nodes / NODES_PER_TERM);
  }

  /** Counts a filter or projection that is being compiled, and gives their number so far. */
  public static int countProgram() {
    Planning current = CURRENT.get();
    return current != null && current.running ? ++current.programs : 0;
  }

  private <T> T runHere(Supplier<T> work) {
    running = true;
    nodes = 0;
    programs = 0;
    try {
      return work.get();
    } catch (RuntimeException | StackOverflowError e) {
      if (Throwables.getCausalChain(e).stream().noneMatch(StackOverflowError.class::isInstance)) {
        throw e;
      }
      if (onDeepStack) {
        throw new SluiceException(
            ErrorCode.LIMIT_EXCEEDED, "The SQL is nested too deeply to plan, with its views");
      }
      return runOnDeepStack(work);
    } finally {
      running = false;
      if (!keepsMemory) {
        memory.release();
      }
    }
  }

  private <T> T runOnDeepStack(Supplier<T> work) {
    Computation deep = new Computation();
    FutureTask<T> task =
        new FutureTask<>(
            () -> {
              CURRENT.set(this);
              return deep.call(() -> runHere(work));
            });
    Thread thread = new Thread(null, task, "sluice-statement-deep", DEEP_STACK_BYTES);
    thread.setDaemon(true);
    onDeepStack = true;
    try {
      thread.start();
      while (thread.isAlive()) {
        Uninterruptibles.joinUninterruptibly(thread, PlanningMemory.POLL);
        if (YieldPoint.current().isStopped()) {
          deep.stop();
        }
      }
      return requireNonNull(Uninterruptibles.getUninterruptibly(task));
    } catch (ExecutionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw new IllegalStateException(e);
    } finally {
      onDeepStack = false;
    }
  }
}
