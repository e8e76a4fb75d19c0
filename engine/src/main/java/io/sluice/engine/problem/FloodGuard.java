package io.sluice.engine.problem;

import io.sluice.connectors.intake.Problem;
import io.sluice.engine.scheduler.Workers;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Passes problems on up to a rate, and each second says how many more there were. */
public final class FloodGuard {

  private static final long SECOND = 1000;

  private record Source(Problem.Kind kind, @Nullable String stream) {}

  private final Workers workers;
  private final Consumer<Problem> output;
  private final Map<Source, Long> withheld = new LinkedHashMap<>();
  private final Allowance allowance = new Allowance();

  public FloodGuard(Workers workers, Consumer<Problem> output) {
    this.workers = workers;
    this.output = output;
  }

  public void report(Problem problem) {
    if (admit(problem)) {
      output.accept(problem);
    }
  }

  /** Reports the counts of what has been withheld so far. */
  public void flush() {
    Map<Source, Long> counts;
    synchronized (this) {
      counts = new LinkedHashMap<>(withheld);
      withheld.clear();
    }
    counts.forEach(
        (source, count) -> output.accept(Problem.withheld(source.kind, source.stream, count)));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The flush is never cancelled.
  private synchronized boolean admit(Problem problem) {
    if (allowance.take()) {
      return true;
    }
    if (withheld.isEmpty()) {
      workers.after(SECOND, this::flush);
    }
    withheld.merge(new Source(problem.kind(), problem.stream()), 1L, Long::sum);
    return false;
  }
}
