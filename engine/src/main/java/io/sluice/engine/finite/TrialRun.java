package io.sluice.engine.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.scan.Split;
import io.sluice.core.work.Computation;
import io.sluice.engine.snapshot.Snapshot;
import io.sluice.planner.plan.FiniteHost;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.spill.TemporaryFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * An attempt to run a small SELECT on the thread that starts it, since waking another costs more
 * than such a query does. It gives up, with nothing to show for it, at the first sign that the
 * query is not small or has anything to report. The query is then run in the usual way, on the same
 * snapshot.
 */
final class TrialRun implements FiniteHost {
  private static final long LONGEST_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
  private static final long MOST_BYTES = 1 << 20;

  private static final class GivenUp extends RuntimeException {
    private static final long serialVersionUID = 1;

    GivenUp() {
      super(null, null, false, false);
    }
  }

  private final FiniteHost query;
  private final Snapshot snapshot;
  private final PlanNode root;
  private final FiniteRun run;
  private final long allowance;
  private final long mostBytes;
  private final long started = System.nanoTime();
  private final List<Batch> result = new ArrayList<>();
  private final Computation computation = new Computation(largeValues -> stop());
  private long resultBytes;
  private boolean givenUp;

  TrialRun(FiniteHost query, Snapshot snapshot, PlanNode root, long mostResultBytes) {
    this.query = query;
    this.snapshot = snapshot;
    this.root = root;
    allowance = query.memoryAllowance();
    mostBytes = Math.min(MOST_BYTES, Math.min(allowance, mostResultBytes));
    run = new FiniteRun(this, root);
  }

  /**
   * The whole result, or nothing. A failure will recur, and is left for the usual run to report.
   */
  Optional<List<Batch>> attempt() {
    try {
      computation.run(() -> run.read(root, this::keep));
      return givenUp ? Optional.empty() : Optional.of(result);
    } catch (RuntimeException | Error e) {
      return Optional.empty();
    }
  }

  @Override
  public void checkAlive() {
    if (isOverdue() || run.stateBytes() + resultBytes > mostBytes) {
      throw giveUp();
    }
  }

  @Override
  public void rowError(String reason, Supplier<String> row) {
    throw giveUp();
  }

  @Override
  public Split split(PlanNode.Scan scan) {
    return snapshot.readUnlessFaulty(scan, this::giveUp);
  }

  @Override
  public TemporaryFile newTemporaryFile() {
    throw giveUp();
  }

  @Override
  public List<Object> runValues() {
    return query.runValues();
  }

  @Override
  public long currentTime() {
    return query.currentTime();
  }

  @Override
  public long maxWindowsPerEvent() {
    return query.maxWindowsPerEvent();
  }

  @Override
  public long maxPartialMatches() {
    return query.maxPartialMatches();
  }

  @Override
  public long memoryAllowance() {
    return allowance;
  }

  @Override
  public int helpers() {
    return 0;
  }

  @Override
  public boolean tryHelp(Runnable work) {
    return false;
  }

  @Override
  public boolean isContended() {
    return false;
  }

  @Override
  public <T> T waitFor(Supplier<T> work) {
    return work.get();
  }

  @Override
  public void countRows(long rows) {}

  @Override
  public void countReadAhead(long bytes) {}

  /** For any thread. */
  void stopIfOverdue() {
    if (isOverdue()) {
      stop();
    }
  }

  private void stop() {
    computation.stop();
  }

  private boolean isOverdue() {
    return System.nanoTime() - started > LONGEST_NANOS;
  }

  private void keep(Batch batch) {
    result.add(batch);
    resultBytes += batch.rows().estimateBytes();
    checkAlive();
  }

  private RuntimeException giveUp() {
    givenUp = true;
    return new GivenUp();
  }
}
