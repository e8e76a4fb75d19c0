package io.sluice.engine.query;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.intake.Problem;
import io.sluice.engine.api.ResultSink;
import io.sluice.engine.problem.FloodGuard;
import io.sluice.engine.scheduler.Workers;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** Counts the events that one query leaves out, and tells its reader and {@code sys.errors}. */
public final class QueryProblems {
  private final Map<Problem.Kind, LongAdder> counts = new EnumMap<>(Problem.Kind.class);
  private final Consumer<Problem> supervisor;
  private final FloodGuard warnings;
  private final FloodGuard errorRows;

  public QueryProblems(
      Workers workers, ResultSink sink, Consumer<Problem> supervisor, Consumer<Problem> errorLog) {
    this.supervisor = supervisor;
    for (Problem.Kind kind : Problem.Kind.values()) {
      counts.put(kind, new LongAdder());
    }
    warnings = new FloodGuard(workers, problem -> sink.warn(problem.toWarning()));
    errorRows = new FloodGuard(workers, errorLog);
  }

  /** For a problem that {@code sys.errors} has heard of. */
  void notice(Problem problem) {
    supervisor.accept(problem);
    tell(problem);
  }

  public void report(Problem problem) {
    supervisor.accept(problem);
    record(problem);
  }

  /** For a problem that the supervisor has found itself. */
  void record(Problem problem) {
    tell(problem);
    errorRows.report(problem);
  }

  private void tell(Problem problem) {
    requireNonNull(counts.get(problem.kind())).increment();
    warnings.report(problem);
  }

  public long count(Problem.Kind kind) {
    return requireNonNull(counts.get(kind)).sum();
  }

  /** Gives the last counts before the result ends. */
  public void flush() {
    warnings.flush();
    errorRows.flush();
  }
}
