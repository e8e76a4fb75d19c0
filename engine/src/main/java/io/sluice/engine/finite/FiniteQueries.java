package io.sluice.engine.finite;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.Caller;
import io.sluice.engine.api.Outcome;
import io.sluice.engine.api.ResultSink;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.problem.ErrorLog;
import io.sluice.engine.query.Queries;
import io.sluice.engine.query.QueryProblems;
import io.sluice.engine.scheduler.Workers;
import io.sluice.engine.settings.Settings;
import io.sluice.engine.snapshot.Snapshot;
import io.sluice.engine.snapshot.Snapshots;
import io.sluice.planner.finite.LimitRows;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.PlanNode;
import java.util.List;

/**
 * Starts plain SELECTs. Each has a thread, so the limit on open queries is that on threads. They
 * take turns to compute, and one that waits for its reader needs no turn.
 */
public final class FiniteQueries {
  private final Settings settings;
  private final Workers workers;
  private final Queries queries;
  private final Snapshots snapshots;
  private final ErrorLog errorLog;
  private final Turns turns = new Turns();
  private final SpillFolder spill;

  public FiniteQueries(
      Settings settings, Workers workers, Queries queries, Snapshots snapshots, ErrorLog errorLog) {
    this.settings = settings;
    this.workers = workers;
    this.queries = queries;
    this.snapshots = snapshots;
    this.errorLog = errorLog;
    spill = new SpillFolder(settings);
  }

  /** Returns once the query has its snapshot. A limit of 0 rows is none. */
  public Outcome.Result start(
      Caller caller,
      String sql,
      Plan plan,
      List<Object> runValues,
      long maxRows,
      Catalog catalog,
      ResultSink sink) {
    String id = queries.newId();
    PlanNode root =
        maxRows == 0
            ? plan.root()
            : new PlanNode.Finite(new LimitRows(0, maxRows), List.of(plan.root()));
    FiniteQuery query =
        new FiniteQuery(
            new FiniteQuery.Request(id, caller, sql, root, runValues),
            sink,
            new QueryProblems(workers, sink, problem -> {}, problem -> errorLog.write(problem, id)),
            turns,
            spill,
            settings,
            queries);
    queries.register(query);
    try {
      Snapshot snapshot = snapshots.take(root.scans(), catalog, sink::warn);
      turns.start(() -> query.run(snapshot));
    } catch (InterruptedException e) {
      query.close();
      Thread.currentThread().interrupt();
      throw new SluiceException(ErrorCode.QUERY_CANCELLED, "The query was interrupted", e);
    } catch (RuntimeException | Error e) {
      query.close();
      throw e;
    }
    return new Outcome.Result(plan.columns(), query, false, plan.origins());
  }
}
