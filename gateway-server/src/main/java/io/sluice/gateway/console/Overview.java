package io.sluice.gateway.console;

import static org.apache.commons.lang3.StringUtils.abbreviate;

import io.sluice.core.time.WallClock;
import io.sluice.engine.api.Caller;
import io.sluice.engine.api.Engine;
import io.sluice.engine.api.EngineStatus;
import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.api.StreamStatus;
import io.sluice.engine.problem.LoggedProblem;
import java.util.Comparator;
import java.util.List;

/**
 * What the page polls for. It is read without a query, which would list itself.
 *
 * @param now the gateway's clock, by which the page works out rates and lags
 * @param queries the user's own and then the others, each newest first, up to a limit
 */
record Overview(
    long now,
    Caller caller,
    boolean hasUsers,
    List<StreamStatus> streams,
    List<QueryStatus> queries,
    int queryCount,
    List<LoggedProblem> problems) {
  private static final int MAX_QUERIES = 200;
  private static final int MAX_TEXT = 2_000;

  static Overview of(Engine engine, Caller caller, boolean hasUsers) {
    EngineStatus status = engine.status();
    Comparator<QueryStatus> ownFirst =
        Comparator.comparing(query -> !caller.name().equals(query.user()));
    return new Overview(
        WallClock.SYSTEM.millis(),
        caller,
        hasUsers,
        status.streams(),
        status.queries().stream()
            .sorted(ownFirst.thenComparingLong(query -> -query.started()))
            .limit(MAX_QUERIES)
            .map(Overview::shorten)
            .toList(),
        status.queries().size(),
        engine.latestProblems().stream().map(Overview::shorten).toList());
  }

  private static QueryStatus shorten(QueryStatus query) {
    return new QueryStatus(
        query.id(),
        query.kind(),
        query.state(),
        query.user(),
        abbreviate(query.sql(), MAX_TEXT),
        query.started(),
        query.counts(),
        query.cti(),
        abbreviate(query.problem(), MAX_TEXT));
  }

  private static LoggedProblem shorten(LoggedProblem problem) {
    return new LoggedProblem(
        problem.time(),
        problem.kind(),
        problem.stream(),
        problem.queryId(),
        abbreviate(problem.reason(), MAX_TEXT),
        abbreviate(problem.payload(), MAX_TEXT));
  }
}
