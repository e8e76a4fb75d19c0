package io.sluice.engine.problem;

import io.sluice.connectors.intake.Problem;
import org.jspecify.annotations.Nullable;

/** A row of {@code sys.errors}. */
public record LoggedProblem(
    long time,
    Problem.Kind kind,
    @Nullable String stream,
    @Nullable String queryId,
    String reason,
    @Nullable String payload) {
  public static LoggedProblem at(long time, Problem problem, @Nullable String queryId) {
    return new LoggedProblem(
        time,
        problem.kind(),
        problem.stream(),
        queryId,
        problem.reason().get(),
        problem.payload().get());
  }
}
