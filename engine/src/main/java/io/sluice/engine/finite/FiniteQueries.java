package io.sluice.engine.finite;

import com.google.common.collect.MapMaker;
import io.sluice.connectors.intake.Problem;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.Caller;
import io.sluice.engine.api.Outcome;
import io.sluice.engine.api.ResultSink;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.problem.ErrorLog;
import io.sluice.engine.query.Queries;
import io.sluice.engine.query.QueryProblems;
import io.sluice.engine.scheduler.Lane;
import io.sluice.engine.scheduler.Workers;
import io.sluice.engine.settings.Settings;
import io.sluice.engine.snapshot.Snapshot;
import io.sluice.engine.snapshot.Snapshots;
import io.sluice.engine.table.Transaction;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.finite.LimitRows;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.PlanNode;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Starts plain SELECTs. Each that has begun has a thread, so the limit on open queries is that on
 * threads. They take turns to compute, and one that waits for its reader needs no turn.
 */
public final class FiniteQueries {
  /** A plan whose last run took less gets a {@link TrialRun}. */
  private static final long QUICK_NANOS = TimeUnit.MILLISECONDS.toNanos(3);

  /** By identity, for as long as the cache of plans has them. */
  private final Set<Plan> quick = Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

  private final Settings settings;
  private final Workers workers;
  private final Queries queries;
  private final Snapshots snapshots;
  private final ErrorLog errorLog;
  private final Trials trials;
  private final SpillFolder spill;

  public FiniteQueries(
      Settings settings, Workers workers, Queries queries, Snapshots snapshots, ErrorLog errorLog) {
    this.settings = settings;
    this.workers = workers;
    this.queries = queries;
    this.snapshots = snapshots;
    this.errorLog = errorLog;
    spill = new SpillFolder(settings);
    trials = new Trials(workers);
  }

  /** Whether {@link #start} would return at once. */
  public boolean isReady(Plan plan, Catalog catalog) {
    return snapshots.areAtHand(plan.scans(), catalog);
  }

  /** Returns once the query has its snapshot. A limit of 0 rows is none. */
  public Outcome.Result start(
      Caller caller,
      String sql,
      Plan plan,
      List<Object> runValues,
      long maxRows,
      Catalog catalog,
      Transaction transaction,
      ResultSink sink) {
    return start(caller, sql, plan, runValues, maxRows, catalog, transaction, sink, null);
  }

  /** As {@link #start}, for a statement that writes the rows and so may miss none. */
  public Outcome.Result startForWrite(
      Caller caller,
      String sql,
      Plan plan,
      List<Object> runValues,
      Catalog catalog,
      Transaction transaction,
      QueryRows rows) {
    return start(caller, sql, plan, runValues, 0, catalog, transaction, rows, rows::leftOut);
  }

  private Outcome.Result start(
      Caller caller,
      String sql,
      Plan plan,
      List<Object> runValues,
      long maxRows,
      Catalog catalog,
      Transaction transaction,
      ResultSink sink,
      @Nullable Consumer<Problem> strict) {
    String id = queries.newId();
    PlanNode root =
        maxRows == 0
            ? plan.root()
            : new PlanNode.Finite(new LimitRows(0, maxRows), List.of(plan.root()));
    FiniteQuery query =
        new FiniteQuery(
            new FiniteQuery.Request(id, caller, sql, root, runValues),
            sink,
            strict == null
                ? new QueryProblems(
                    workers, sink, problem -> {}, problem -> errorLog.write(problem, id))
                : new QueryProblems(workers, sink, strict, problem -> {}),
            spill,
            settings,
            queries);
    try {
      queries.register(query);
      Snapshot snapshot = snapshots.take(root.scans(), catalog, transaction, sink::warn);
      if (strict != null) {
        snapshot.reportTo(strict);
      }
      if (!(quick.contains(plan) && query.tryRun(snapshot, trials))) {
        quick.remove(plan);
        workers.selecting().start(turn -> runAndTime(query, snapshot, turn, plan, catalog));
      }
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

  private void runAndTime(
      FiniteQuery query, Snapshot snapshot, Lane.Turn turn, Plan plan, Catalog catalog) {
    long start = System.nanoTime();
    query.run(snapshot, turn);
    if (System.nanoTime() - start < QUICK_NANOS
        && plan.scans().stream().allMatch(scan -> isLocal(scan.stream(), catalog))) {
      quick.add(plan);
    }
  }

  /** A lookup table or a file may keep its reader waiting. */
  private static boolean isLocal(StreamSchema input, Catalog catalog) {
    return !input.isTable()
        && catalog.base(input).filter(stream -> stream.binding().isHistorical()).isEmpty();
  }
}
