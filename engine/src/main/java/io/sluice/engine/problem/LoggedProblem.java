package io.sluice.engine.problem;

import io.sluice.connectors.intake.Problem;
import io.sluice.core.time.WallClock;
import org.jspecify.annotations.Nullable;

/** A row of {@code sys.errors}. */
public record LoggedProblem(
    long time,
    Problem.Kind kind,
    @Nullable String stream,
    @Nullable String queryId,
    String reason,
    @Nullable String payload) {
  public static LoggedProblem now(Problem problem, @Nullable String queryId) {
    return new LoggedProblem(
        WallClock.SYSTEM.millis(),
        problem.kind(),
        problem.stream(),
        queryId,
        problem.reason().get(),
        problem.payload().get());
  }
}
