package io.sluice.connectors.sink.jdbc;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.client.jdbc.Pools;
import io.sluice.connectors.client.jdbc.QualifiedName;
import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.SinkRows;
import io.sluice.connectors.spi.SinkWriter;
import io.sluice.connectors.support.Daemons;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Writes each list of changes in one transaction, or in several if the table refuses a row. */
final class JdbcWriter implements SinkWriter {
  private static final long IDLE_SECONDS = 5;

  private final Pools.Pool pool;
  private final QualifiedName name;
  private final SinkRows rows;
  private final ZoneId zone;

  /** Drivers ignore an interrupt, or close their database for it, so the caller only waits. */
  private final ExecutorService thread =
      new ThreadPoolExecutor(
          0,
          1,
          IDLE_SECONDS,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          task -> Daemons.newThread("database writer", task));

  /** A write that failed, and goes on after what it has committed if it is given again. */
  private @Nullable TableWrite unfinished;

  JdbcWriter(Pools.Pool pool, QualifiedName name, SinkRows rows, ZoneId zone) {
    this.pool = pool;
    this.name = name;
    this.rows = rows;
    this.zone = zone;
  }

  @Override
  public List<String> write(List<Change> changes) throws InterruptedException {
    if (changes.isEmpty()) {
      return List.of();
    }
    TableWrite attempt =
        unfinished != null && unfinished.isOf(changes)
            ? unfinished
            : new TableWrite(pool, name, rows, zone, changes);
    unfinished = null;
    try {
      return thread.submit(attempt::run).get();
    } catch (ExecutionException e) {
      unfinished = attempt;
      throw e.getCause() instanceof SluiceException failure
          ? failure
          : new SluiceException(
              ErrorCode.INTERNAL_ERROR,
              "The JDBC driver failed: " + pool.database().describe(requireNonNull(e.getCause())));
    } catch (InterruptedException e) {
      attempt.abandon();
      throw e;
    }
  }

  @Override
  public void close() {
    if (!thread.isShutdown()) {
      thread.shutdown();
      pool.release();
    }
  }
}
