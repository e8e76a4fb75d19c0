package io.sluice.engine.finite;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import com.google.common.util.concurrent.Uninterruptibles;
import io.sluice.connectors.intake.Problem;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.Caller;
import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.api.ResultSink;
import io.sluice.engine.query.OpenQuery;
import io.sluice.engine.query.Queries;
import io.sluice.engine.query.QueryProblems;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.engine.snapshot.Snapshot;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import java.time.Duration;
import java.util.Iterator;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One plain SELECT while it runs. It is stopped by a flag, since an interrupt would close the files
 * that it shares with others.
 */
final class FiniteQuery extends OpenQuery {
  /** The share of the reader's buffer that is sure to be free while it is not crowded. */
  private static final int BATCHES_PER_BUFFER = 4;

  record Request(String id, Caller caller, String sql, PlanNode root) {}

  private final Request request;
  private final Turn turn;
  private final Settings settings;
  private final long maxStateBytes;
  private final long largestBatchBytes;
  private final Semaphore wakeUps = new Semaphore(0);
  private final AtomicLong rowsOut = new AtomicLong();
  private @Nullable FiniteRun run;

  FiniteQuery(
      Request request,
      ResultSink sink,
      QueryProblems problems,
      Turn turn,
      Settings settings,
      Queries queries) {
    super(queries, sink, problems, request.root);
    this.request = request;
    this.turn = turn;
    this.settings = settings;
    maxStateBytes = settings.number(Setting.MAX_QUERY_STATE);
    largestBatchBytes = settings.number(Setting.MAX_UNREAD_RESULTS) / BATCHES_PER_BUFFER;
  }

  /** Gives the whole result, and closes the snapshot. */
  void run(Snapshot snapshot) {
    turn.take();
    try {
      try (snapshot) {
        run =
            new FiniteRun(
                this,
                scan -> Split.of(() -> Iterators.transform(open(snapshot, scan), this::counted)));
        run.read(request.root, this::give);
      } finally {
        run = null;
      }
      if (stop()) {
        sink.end();
      }
    } catch (RuntimeException | Error e) {
      failFor(e, request.id, request.sql);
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
  public void checkAlive() {
    turn.share();
    requireRunning();
    stateBytes = requireNonNull(run).stateBytes();
    if (stateBytes > maxStateBytes) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          "The rows that the query holds to sort, group or join have outgrown "
              + settings.describe(Setting.MAX_QUERY_STATE)
              + "; add a WHERE or a LIMIT, select fewer columns, or name the larger table first");
    }
    queries.reportState(this, stateBytes);
  }

  @Override
  protected void release() {
    wakeUps.release();
  }

  private void give(Batch batch) {
    int size = batch.size();
    if (size > 1 && batch.rows().estimateBytes() > largestBatchBytes) {
      give(batch.select(RowArrays.range(0, size / 2), size / 2));
      give(batch.select(RowArrays.range(size / 2, size), size - size / 2));
      return;
    }
    while (sink.isCrowded() && !isStopped()) {
      turn.giveBack();
      // A reader may make room before it has been given this query to resume.
      var unused = Uninterruptibles.tryAcquireUninterruptibly(wakeUps, Duration.ofSeconds(1));
      turn.take();
    }
    sink.rows(new Batch(batch.rows(), batch.starts()));
    rowsOut.addAndGet(size);
  }

  /** A lookup table may keep it waiting for a database. */
  private Iterator<Batch> open(Snapshot snapshot, PlanNode.Scan scan) {
    turn.giveBack();
    try {
      return snapshot.read(scan).read(ScanFilter.NONE, true);
    } finally {
      turn.take();
    }
  }

  private Batch counted(Batch batch) {
    rowsIn.addAndGet(batch.size());
    return batch;
  }
}
