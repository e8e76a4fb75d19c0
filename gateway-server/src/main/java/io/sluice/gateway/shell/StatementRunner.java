package io.sluice.gateway.shell;

import io.sluice.connectors.support.Daemons;
import io.sluice.driver.error.SqlState;
import io.sluice.driver.sql.JdbcConnection;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Runs statements one at a time and prints their rows. Any thread may cancel the one that runs. */
final class StatementRunner implements AutoCloseable {
  private static final long LAST_OUTPUT_SECONDS = 3;

  /**
   * How statements run and print.
   *
   * @param maxRows 0 for no limit
   * @param timeoutSeconds 0 for no limit
   */
  record Style(ResultFormat format, int maxRows, int timeoutSeconds) {}

  /** The rows that a statement gave, or else those that it wrote. */
  record Outcome(boolean gaveRows, long count) {}

  private final Writer out;
  private final PrintWriter errors;
  private final ScheduledExecutorService timers =
      Executors.newScheduledThreadPool(2, task -> Daemons.newThread("shell", task));
  private final Lock running = new ReentrantLock();
  private final Connection connection;
  private volatile @Nullable Statement current;
  private volatile boolean stopped;

  StatementRunner(Target target, Writer out, PrintWriter errors) throws SQLException {

    this.out = out;
    this.errors = errors;
    this.connection = target.connect();
    connection.unwrap(JdbcConnection.class).outliveGateway();
  }

  Outcome run(String sql, Style style) throws SQLException, IOException {
    running.lock();
    try (Statement statement = connection.createStatement()) {
      current = statement;
      if (stopped) {
        throw SqlState.CANCELLED.exception("The shell is stopping");
      }
      statement.setMaxRows(style.maxRows());
      statement.setQueryTimeout(style.timeoutSeconds());
      if (statement.execute(sql)) {
        return new Outcome(
            true,
            new LiveResult(statement.getResultSet(), this::cancel, style.format(), out, errors)
                .print(timers));
      }
      LiveResult.show(statement.getWarnings(), errors);
      return new Outcome(false, statement.getLargeUpdateCount());

    } finally {
      current = null;
      running.unlock();
    }
  }

  void cancel() {
    Statement statement = current;
    try {
      if (statement != null) {
        statement.cancel();
      }
    } catch (SQLException e) {
      // It is closed, so there is nothing left to cancel.
    }
  }

  /** Cancels what runs and all that would follow, and gives its output a moment to become whole. */
  void stop() {
    stopped = true;
    cancel();
    try {
      if (running.tryLock(LAST_OUTPUT_SECONDS, TimeUnit.SECONDS)) {
        running.unlock();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  boolean isStopped() {
    return stopped;
  }

  @Override
  public void close() throws SQLException {
    timers.shutdownNow();
    connection.close();
  }
}
