package io.sluice.engine.finite;

import com.google.common.collect.Iterators;
import com.google.common.util.concurrent.Uninterruptibles;
import io.sluice.connectors.intake.Problem;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.Caller;
import io.sluice.engine.api.QueryHandle;
import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.api.ResultSink;
import io.sluice.engine.query.ListedQuery;
import io.sluice.engine.query.Queries;
import io.sluice.engine.query.QueryFailures;
import io.sluice.engine.query.QueryProblems;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.engine.snapshot.Snapshot;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One plain SELECT while it runs. It is stopped by a flag, since an interrupt would close the files
 * that it shares with others.
 */
final class FiniteQuery implements QueryHandle, ListedQuery {

  /** The share of the reader's buffer that is sure to be free while it is not crowded. */
  private static final int BATCHES_PER_BUFFER = 4;

  record Request(String id, Caller caller, String sql, PlanNode root) {}

  private final Request request;
  private final ResultSink sink;
  private final QueryProblems problems;
  private final Turn turn;
  private final Settings settings;
  private final Queries queries;
  private final long maxStateBytes;
  private final long largestBatchBytes;
  private final long started = System.currentTimeMillis();
  private final AtomicBoolean stopped = new AtomicBoolean();
  private final Semaphore wakeUps = new Semaphore(0);
  private final AtomicLong rowsIn = new AtomicLong();
  private final AtomicLong rowsOut = new AtomicLong();
  private volatile long stateBytes;

  FiniteQuery(
      Request request,
      ResultSink sink,
      QueryProblems problems,
      Turn turn,
      Settings settings,
      Queries queries) {
    this.request = request;
    this.sink = sink;
    this.problems = problems;
    this.turn = turn;
    this.settings = settings;
    this.queries = queries;
    maxStateBytes = settings.number(Setting.MAX_QUERY_STATE);
    largestBatchBytes = settings.number(Setting.MAX_UNREAD_RESULTS) / BATCHES_PER_BUFFER;
  }

  /** Gives the whole result, and closes the snapshot. */
  void run(Snapshot snapshot) {
    turn.take();
    try {
      try (snapshot) {
        new Host(snapshot).run.read(request.root, this::give);
      }
      if (stop()) {
        sink.end();
      }
    } catch (RuntimeException | Error e) {
      failNow(QueryFailures.of(e, request.id, request.sql));
    } finally {
      turn.giveBack();
    }
  }

  @Override
  public QueryStatus status() {
    return new QueryStatus(
        request.id,
        QueryStatus.Kind.FINITE,
        QueryStatus.State.RUNNING,
        request.caller.name(),
        request.sql,
        started,
        new QueryStatus.Counts(
            rowsIn.get(),
            rowsOut.get(),
            0,
            problems.count(Problem.Kind.ROW_ERROR),
            0,
            stateBytes,
            0),
        null,
        null);
  }

  @Override
  public void resume() {
    wakeUps.release();
  }

  @Override
  public void close() {
    stop();
  }

  @Override
  public ResultSink sink() {
    return sink;
  }

  @Override
  public void failNow(SluiceException error) {
    if (stop()) {
      sink.fail(error);
    }
  }

  /** True for the one call that does. */
  private boolean stop() {
    if (!stopped.compareAndSet(false, true)) {
      return false;
    }
    wakeUps.release();
    problems.flush();
    queries.remove(this);
    return true;
  }

  private void give(Batch batch) {
    int size = batch.size();
    if (size > 1 && batch.rows().estimateBytes() > largestBatchBytes) {
      give(batch.select(RowArrays.range(0, size / 2), size / 2));
      give(batch.select(RowArrays.range(size / 2, size), size - size / 2));
      return;
    }
    while (sink.isCrowded() && !stopped.get()) {
      turn.giveBack();
      // A reader may make room before it has been given this query to resume.
      var unused = Uninterruptibles.tryAcquireUninterruptibly(wakeUps, Duration.ofSeconds(1));
      turn.take();
    }
    sink.rows(new Batch(batch.rows(), batch.starts()));
    rowsOut.addAndGet(size);
  }

  private final class Host implements OperatorContext {
    final FiniteRun run;
    private final @Nullable String onlyStream;

    Host(Snapshot snapshot) {
      run = new FiniteRun(this, scan -> Iterators.transform(open(snapshot, scan), this::counted));
      List<String> streams =
          request.root.scans().stream()
              .map(scan -> scan.stream().displayName())
              .distinct()
              .toList();
      onlyStream = streams.size() == 1 ? streams.get(0) : null;
    }

    /** A lookup table may keep it waiting for a database. */
    private Iterator<Batch> open(Snapshot snapshot, PlanNode.Scan scan) {
      turn.giveBack();
      try {
        return snapshot.read(scan);
      } finally {
        turn.take();
      }
    }

    private Batch counted(Batch batch) {
      rowsIn.addAndGet(batch.size());
      return batch;
    }

    @Override
    public void rowError(String reason, Supplier<String> row) {
      problems.report(new Problem(Problem.Kind.ROW_ERROR, onlyStream, () -> reason, row));
    }

    @Override
    public void checkAlive() {
      turn.share();
      if (stopped.get()) {
        throw new SluiceException(ErrorCode.QUERY_CANCELLED, "The query was stopped");
      }
      stateBytes = run.stateBytes();
      if (stateBytes > maxStateBytes) {
        throw new SluiceException(
            ErrorCode.LIMIT_EXCEEDED,
            "The rows that the query holds to sort, group or join have outgrown "
                + settings.describe(Setting.MAX_QUERY_STATE)
                + "; add a WHERE or a LIMIT, select fewer columns, or name the larger table first");
      }
      queries.reportState(FiniteQuery.this, stateBytes);
    }

    @Override
    public long maxWindowsPerEvent() {
      return settings.number(Setting.MAX_WINDOWS_PER_EVENT);
    }

    @Override
    public long maxPartialMatches() {
      return settings.number(Setting.MAX_PARTIAL_MATCHES);
    }
  }
}
