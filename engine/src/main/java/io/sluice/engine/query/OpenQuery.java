package io.sluice.engine.query;

import io.sluice.connectors.intake.Problem;
import io.sluice.core.operator.BatchLimit;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.work.Computation;
import io.sluice.core.work.YieldPoint;
import io.sluice.engine.api.QueryHandle;
import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.api.ResultSink;
import io.sluice.engine.memory.MemoryBudget;
import io.sluice.planner.plan.PlanNode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A query that counts as open, shows in {@code sys.queries} and can be cancelled. */
public abstract class OpenQuery implements QueryHandle, OperatorContext {
  private static final Logger LOG = LoggerFactory.getLogger(OpenQuery.class);

  protected final Queries queries;
  protected final ResultSink sink;
  protected final QueryProblems problems;
  protected final long started;
  protected final AtomicLong rowsIn = new AtomicLong();
  protected volatile long stateBytes;

  /** The stream that a row error comes from, unless the query reads several. */
  protected final @Nullable String onlyStream;

  protected final QueryMemory memory;
  private final Computation computation;
  private final BatchLimit batchLimit = new BatchLimit();
  private final AtomicBoolean stopped = new AtomicBoolean();

  /** Completed once it has been stopped and its work has unwound. */
  private final CompletableFuture<Boolean> idle = new CompletableFuture<>();

  private volatile @Nullable Thread worker;

  protected OpenQuery(
      Queries queries,
      ResultSink sink,
      QueryProblems problems,
      PlanNode root,
      MemoryBudget.Rank rank) {
    this.queries = queries;
    this.started = currentTime();
    this.sink = sink;
    this.problems = problems;
    List<String> streams =
        root.scans().stream().map(scan -> scan.stream().displayName()).distinct().toList();
    this.onlyStream = streams.size() == 1 ? streams.get(0) : null;
    this.memory = new QueryMemory(queries.memory(), rank, this);
    this.computation = new Computation(memory::countValues, this::currentTime);
  }

  public abstract QueryStatus status();

  /** Frees what it holds, without blocking. Called once. */
  protected abstract void release();

  /** Stops it for others' sake, without blocking. */
  void evict(SluiceException error) {
    failNow(error);
  }

  /** Frees what it can fetch again, without blocking. */
  void dropCaches() {}

  @Override
  public final void close() {
    stop();
  }

  /** Stops it without blocking, and gives its reader the error. */
  public final void failNow(SluiceException error) {
    if (stop()) {
      sink.fail(error);
    }
  }

  @Override
  public final void rowError(String reason, Supplier<String> row) {
    problems.report(new Problem(Problem.Kind.ROW_ERROR, onlyStream, () -> reason, row));
  }

  @Override
  public final void late(String reason, Supplier<String> row) {
    problems.report(new Problem(Problem.Kind.LATE, onlyStream, () -> reason, row));
  }

  @Override
  public final long currentTime() {
    return queries.workers().clock().millis();
  }

  @Override
  public final BatchLimit batchLimit() {
    return batchLimit;
  }

  @Override
  public final long maxWindowsPerEvent() {
    return queries.maxWindowsPerEvent;
  }

  @Override
  public final long maxPartialMatches() {
    return queries.maxPartialMatches;
  }

  protected final boolean isStopped() {
    return stopped.get();
  }

  /** True for the one call that does. */
  protected final boolean stop() {
    if (!stopped.compareAndSet(false, true)) {
      return false;
    }
    Thread busy = worker;
    boolean unwinds = busy != null && !busy.equals(Thread.currentThread());
    computation.stop();
    memory.close();
    queries.stopped(this);
    release();
    problems.flush();
    if (!unwinds) {
      leave();
    }
    return true;
  }

  /** Does work that ends soon after the query is stopped. It stays listed until then. */
  protected final <T> T compute(Supplier<T> work) {
    worker = Thread.currentThread();
    try {
      return computation.call(work);
    } finally {
      worker = null;
      if (isStopped()) {
        leave();
      }
    }
  }

  @Override
  public final CompletableFuture<?> unwound() {
    return idle.copy().completeOnTimeout(false, 1, TimeUnit.SECONDS);
  }

  private void leave() {
    queries.remove(this);
    idle.complete(true);
  }

  /** Also waits here if it has been computing for long while others wait. */
  protected final void requireRunning() {
    if (Thread.currentThread().equals(worker)) {
      YieldPoint.current().pass();
    }
    if (stopped.get()) {
      throw new SluiceException(ErrorCode.QUERY_CANCELLED, "The query was stopped");
    }
  }

  /** Fails with what its work has thrown. A fault in Sluice itself is logged too. */
  protected final void failFor(Throwable thrown, String id, String sql) {
    if (thrown instanceof Computation.Stopped) {
      failNow(new SluiceException(ErrorCode.QUERY_CANCELLED, "The query was stopped"));
    } else if (thrown instanceof SluiceException known) {
      failNow(known);
    } else if (thrown instanceof OutOfMemoryError) {
      failNow(
          new SluiceException(
              ErrorCode.LIMIT_EXCEEDED, "The gateway ran out of memory in this query", thrown));
    } else {
      LOG.error("Query {} failed: {}", id, sql, thrown);
      failNow(
          new SluiceException(
              ErrorCode.INTERNAL_ERROR,
              "The query failed on a fault in Sluice: " + thrown,
              thrown));
    }
  }
}
