package io.sluice.engine.finite;

import io.sluice.connectors.intake.Problem;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.work.YieldPoint;
import io.sluice.engine.api.QueryHandle;
import io.sluice.engine.api.ResultSink;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Hands the rows of a plain SELECT to the thread that has started it, which writes them somewhere.
 * A row that the query leaves out fails it. This object's lock guards the queue and the outcome.
 */
public final class QueryRows implements ResultSink {
  private static final int BATCHES_AHEAD = 2;
  private static final long POLL_MILLIS = 50;

  private final Consumer<String> warnings;
  private final Queue<Rows> waiting = new ArrayDeque<>();
  private boolean ended;
  private @Nullable SluiceException failure;

  /** Any thread may give a warning. */
  public QueryRows(Consumer<String> warnings) {
    this.warnings = warnings;
  }

  /** Throws if the statement is cancelled, or its thread, which may be a program's, interrupted. */
  public static void checkStopped() {
    YieldPoint.current().pass();
    if (Thread.currentThread().isInterrupted()) {
      throw interrupted();
    }
  }

  /** Gives all the rows or throws, and closes the query. */
  public void read(QueryHandle query, Consumer<Rows> reader) {
    try (query) {
      for (Rows rows = next(); rows != null; rows = next()) {
        query.resume();
        reader.accept(rows);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw interrupted();
    }
  }

  @Override
  public synchronized void rows(Batch batch) {
    if (failure == null && batch.size() > 0) {
      waiting.add(batch.rows());
      notifyAll();
    }
  }

  @Override
  public synchronized boolean isCrowded() {
    return waiting.size() >= BATCHES_AHEAD;
  }

  @Override
  public void warn(String message) {
    warnings.accept(message);
  }

  @Override
  public synchronized void end() {
    ended = true;
    notifyAll();
  }

  @Override
  public synchronized void fail(SluiceException error) {
    if (failure == null && !ended) {
      failure = error;
      notifyAll();
    }
  }

  void leftOut(Problem problem) {
    fail(
        new SluiceException(
            ErrorCode.INVALID_VALUE, "Nothing was changed. " + problem.toWarning()));
  }

  private static SluiceException interrupted() {
    return new SluiceException(
        ErrorCode.QUERY_CANCELLED,
        "The statement was cancelled because its thread was interrupted");
  }

  /** Null at the end. */
  private @Nullable Rows next() throws InterruptedException {
    while (true) {
      checkStopped();
      synchronized (this) {
        if (failure != null) {
          throw failure;
        }
        if (ended || !waiting.isEmpty()) {
          return waiting.poll();
        }
        wait(POLL_MILLIS);
      }
    }
  }
}
