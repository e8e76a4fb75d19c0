package io.sluice.gateway.session;

import io.sluice.connectors.support.Daemons;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.TurnListener;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The threads that start statements. One that waits for its turn to write to tables has another
 * take its place, and the connection that has the turn has threads of its own, so that it can
 * always get to its COMMIT. This object's lock guards the size of the pool.
 */
final class StatementThreads implements TurnListener, AutoCloseable {
  /** So many statements start at once, and further ones wait in line. */
  private static final int MAX_WORKERS = 32;

  private static final int MAX_REPLACEMENTS = 1_000;
  private static final int MAX_WAITING = 10_000;
  private static final long IDLE_WORKER_SECONDS = 5;

  private final ThreadPoolExecutor workers = newPool();
  private final ThreadPoolExecutor forTurnHolder = newPool();
  private int waitingForTurn;

  Executor executor(boolean holdsTurn) {
    return holdsTurn ? forTurnHolder : workers;
  }

  synchronized boolean isTurnWanted() {
    return waitingForTurn > 0;
  }

  @Override
  public synchronized void waitBegins() {
    waitingForTurn++;
    workers.setMaximumPoolSize(size());
    workers.setCorePoolSize(size());
  }

  @Override
  public synchronized void waitEnds() {
    waitingForTurn--;
    workers.setCorePoolSize(size());
    workers.setMaximumPoolSize(size());
  }

  @Override
  public void close() {
    workers.shutdown();
    forTurnHolder.shutdown();
  }

  private int size() {
    return MAX_WORKERS + Math.min(waitingForTurn, MAX_REPLACEMENTS);
  }

  private static ThreadPoolExecutor newPool() {
    ThreadPoolExecutor workers =
        new ThreadPoolExecutor(
            MAX_WORKERS,
            MAX_WORKERS,
            IDLE_WORKER_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(MAX_WAITING),
            task -> Daemons.newThread("statement", task),
            (task, pool) -> {
              throw refusal(pool);
            });
    workers.allowCoreThreadTimeOut(true);
    return workers;
  }

  private static SluiceException refusal(ThreadPoolExecutor pool) {
    return pool.isShutdown()
        ? new SluiceException(ErrorCode.CONNECTION_LOST, "The gateway is stopping")
        : new SluiceException(
            ErrorCode.LIMIT_EXCEEDED,
            MAX_WAITING + " statements are waiting to start. Try again later");
  }
}
