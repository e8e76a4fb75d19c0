package io.sluice.engine.finite;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import io.sluice.connectors.intake.Problem;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.scan.Split;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.Caller;
import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.api.ResultSink;
import io.sluice.engine.memory.MemoryBudget;
import io.sluice.engine.query.OpenQuery;
import io.sluice.engine.query.Queries;
import io.sluice.engine.query.QueryProblems;
import io.sluice.engine.scheduler.Lane;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.engine.snapshot.Snapshot;
import io.sluice.planner.plan.FiniteHost;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.spill.TemporaryFile;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One plain SELECT while it runs. It is stopped by a flag, since an interrupt would close the files
 * that it shares with others.
 */
final class FiniteQuery extends OpenQuery implements FiniteHost {
  /** The share of the reader's buffer that is sure to be free while it is not crowded. */
  private static final int BATCHES_PER_BUFFER = 4;

  /** What a query may hold however much the others do, since with less it would barely move. */
  private static final long SMALLEST_ALLOWANCE = 256 << 10;

  record Request(String id, Caller caller, String sql, PlanNode root, List<Object> runValues) {}

  private final Request request;
  private final Lane lane;
  private final SpillFolder spill;
  private final Settings settings;
  private final long maxStateBytes;
  private final long largestBatchBytes;
  private final Semaphore wakeUps = new Semaphore(0);
  private final AtomicLong rowsOut = new AtomicLong();
  private final AtomicLong bytesAhead = new AtomicLong();
  private @Nullable Snapshot inputs;
  private @Nullable FiniteRun run;
  private Lane.@Nullable Turn turn;
  private long inputBytes;

  FiniteQuery(
      Request request,
      ResultSink sink,
      QueryProblems problems,
      SpillFolder spill,
      Settings settings,
      Queries queries) {
    super(queries, sink, problems, request.root, MemoryBudget.Rank.CLIENT_QUERY);
    this.request = request;
    this.lane = queries.workers().selecting();
    this.spill = spill;
    this.settings = settings;
    maxStateBytes = settings.number(Setting.MAX_QUERY_STATE);
    largestBatchBytes = settings.number(Setting.MAX_UNREAD_RESULTS) / BATCHES_PER_BUFFER;
  }

  /** Gives the whole result and closes the snapshot, or does nothing: see {@link TrialRun}. */
  boolean tryRun(Snapshot snapshot, Trials trials) {
    Optional<List<Batch>> result =
        trials.attempt(new TrialRun(this, snapshot, request.root, largestBatchBytes));
    if (result.isPresent()) {
      snapshot.close();
      result.get().forEach(batch -> sink.rows(new Batch(batch.rows(), batch.starts())));
      if (stop()) {
        sink.end();
      }
    }
    return result.isPresent();
  }

  /** Gives the whole result, and closes the snapshot. */
  void run(Snapshot snapshot, Lane.Turn own) {
    turn = own;
    try {
      if (compute(() -> read(snapshot))) {
        sink.end();
      }
    } catch (RuntimeException | Error e) {
      failFor(e, request.id, request.sql);
    }
  }

  /** Whether it came to the end before anything else stopped it. */
  private boolean read(Snapshot snapshot) {
    try (snapshot) {
      inputs = snapshot;
      inputBytes = snapshot.bytes();
      run = new FiniteRun(this, request.root);
      run.read(request.root, this::give);
    } finally {
      run = null;
      inputs = null;
    }
    return stop();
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
  public List<Object> runValues() {
    return request.runValues;
  }

  @Override
  public void resume() {
    wakeUps.release();
  }

  @Override
  public void checkAlive() {

    requireRunning();
    FiniteRun running = requireNonNull(run);
    stateBytes = running.stateBytes() + bytesAhead.get();
    if (stateBytes > maxStateBytes && running.residentBytes() > maxStateBytes) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          "What the query holds and cannot spill to disk has outgrown "
              + settings.describe(Setting.MAX_QUERY_STATE)
              + "; add a WHERE, select fewer columns, or write a subquery as a join");
    }
    memory.report(stateBytes, inputBytes);
  }

  @Override
  public Split split(PlanNode.Scan scan) {
    return requireNonNull(inputs).read(scan);
  }

  @Override
  public TemporaryFile newTemporaryFile() {
    return spill.newFile();
  }

  @Override
  public int helpers() {
    return lane.width() - 1;
  }

  @Override
  public boolean tryHelp(Runnable work) {
    return lane.tryExecute(work);
  }

  @Override
  public boolean isContended() {
    return lane.isContended();
  }

  @Override
  public <T> T waitFor(Supplier<T> work) {
    return requireNonNull(turn).without(work);
  }

  @Override
  public void countRows(long rows) {
    rowsIn.addAndGet(rows);
  }

  @Override
  public void countReadAhead(long bytes) {
    bytesAhead.addAndGet(bytes);
  }

  @Override
  public void countValues(long bytes) {
    memory.countValues(bytes);
  }

  /** A third of the room is left for the queries that come later, and for unread results. */
  @Override
  public long memoryAllowance() {
    return Math.min(
        maxStateBytes, Math.max(SMALLEST_ALLOWANCE, (memory.room() - inputBytes) / 3 * 2));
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
      // A reader may make room before it has been given this query to resume.
      var unused =
          waitFor(() -> Uninterruptibles.tryAcquireUninterruptibly(wakeUps, Duration.ofSeconds(1)));
    }
    sink.rows(new Batch(batch.rows(), batch.starts()));
    rowsOut.addAndGet(size);
  }
}
