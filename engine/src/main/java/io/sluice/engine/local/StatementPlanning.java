package io.sluice.engine.local;

import io.sluice.core.batch.Batch;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.work.Computation;
import io.sluice.engine.api.Caller;
import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.api.ResultSink;
import io.sluice.engine.memory.MemoryBudget;
import io.sluice.engine.query.OpenQuery;
import io.sluice.engine.query.QueryProblems;
import io.sluice.planner.limit.Planning;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.statement.QuerySyntax;
import io.sluice.planner.statement.Statement;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The planning of one client's statement. If that takes a while, it is listed among the queries,
 * where it can be cancelled. This object's lock guards the listing.
 */
final class StatementPlanning {

  private static final long LISTED_AFTER_MILLIS = 250;

  private final EngineParts parts;
  private final Caller caller;
  private final long began;
  private final Computation computation = new Computation();
  private final Planning planning = new Planning(computation);

  /** Only a query's text is sure to hold no secret. */
  private volatile String shown = "...";

  private volatile QueryStatus.Kind kind = QueryStatus.Kind.FINITE;
  private volatile @Nullable SluiceException cancellation;
  private @Nullable Future<?> timer;
  private @Nullable Listing listing;
  private boolean ended;

  private StatementPlanning(EngineParts parts, Caller caller) {
    this.parts = parts;
    this.caller = caller;
    this.began = parts.workers.clock().millis();
  }

  /** Does work that begins with parsing a statement. */
  static <T> T of(EngineParts parts, Caller caller, Function<StatementPlanning, T> work) {
    StatementPlanning statement = new StatementPlanning(parts, caller);
    try {
      statement.lookLater();
      return work.apply(statement);
    } catch (Computation.Stopped e) {
      statement.checkCancelled();
      throw e;
    } finally {
      statement.end();
    }
  }

  /** Takes note of what the text has turned out to be. */
  Statement parsed(String sql, Statement statement) {
    QuerySyntax query = queryOf(statement);
    if (statement instanceof Statement.Query || statement instanceof Statement.Explain) {
      shown = sql;
    } else {
      shown = query == null ? shown : "... AS " + query.text();
      // The definitions that follow from a change of the catalog must not be left half made.
      Object subject = query == null ? statement : query.tree();
      planning.narrowTo(subject::equals);
    }
    if (query != null && query.continuous()) {
      kind = QueryStatus.Kind.CONTINUOUS;
    }
    return statement;
  }

  /** Ends it with a plan that is about to start. */
  <T> T planned(T plan) {
    end();
    checkCancelled();
    return plan;
  }

  private static @Nullable QuerySyntax queryOf(Statement statement) {
    if (statement instanceof Statement.Query query) {
      return query.query();
    }
    if (statement instanceof Statement.Explain explain) {
      return explain.query();
    }
    if (statement instanceof Statement.ExplainCreate explain) {
      return explain.create().query();
    }
    if (statement instanceof Statement.CreateQuery create) {
      return create.query();
    }
    if (statement instanceof Statement.CreateSubscription create) {
      return create.query();
    }
    if (statement instanceof Statement.CreateView create) {
      return create.query();
    }
    if (statement instanceof Statement.CreatePlainView create) {
      return create.query();
    }
    return statement instanceof Statement.CreateDerivedStream create ? create.query() : null;
  }

  private void checkCancelled() {
    SluiceException reason = cancellation;
    if (reason != null) {
      throw reason;
    }
  }

  private synchronized void lookLater() {
    timer = parts.workers.after(LISTED_AFTER_MILLIS, this::look);
  }

  /** A statement that has gone on to wait for a source or the disk is not being planned. */
  private synchronized void look() {
    if (ended) {
      return;
    }
    if (!planning.isRunning()) {
      unlist();
    } else if (listing == null) {
      listing = new Listing(new Cancellations());
      parts.queries.listPlanning(listing);
    }
    lookLater();
  }

  private void unlist() {
    if (listing != null) {
      listing.close();
      listing = null;
    }
  }

  private synchronized void end() {
    if (!ended) {
      ended = true;
      planning.close();
      unlist();
      if (timer != null) {
        timer.cancel(false);
      }
    }
  }

  private final class Listing extends OpenQuery {
    private final String id = queries.newId();

    Listing(ResultSink sink) {
      super(
          parts.queries,
          sink,
          new QueryProblems(parts.workers, sink, problem -> {}, problem -> {}),
          new PlanNode.Values(List.of(), List.of()),
          MemoryBudget.Rank.CLIENT_QUERY);
    }

    @Override
    public QueryStatus status() {
      return new QueryStatus(
          id,
          kind,
          QueryStatus.State.PLANNING,
          caller.name(),
          shown,
          began,
          QueryStatus.Counts.NONE,
          null,
          null);
    }

    @Override
    protected void release() {}

    @Override
    public void resume() {}

    @Override
    public void checkAlive() {}
  }

  /** A listed statement has no result yet, and can only be failed. */
  private final class Cancellations implements ResultSink {
    @Override
    public void fail(SluiceException error) {
      cancellation = error;
      computation.stop();
    }

    @Override
    public void rows(Batch batch) {}

    @Override
    public boolean isCrowded() {
      return false;
    }

    @Override
    public void warn(String message) {}

    @Override
    public void end() {}
  }
}
