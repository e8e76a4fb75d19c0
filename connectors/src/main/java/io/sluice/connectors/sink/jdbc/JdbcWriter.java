package io.sluice.connectors.sink.jdbc;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.client.jdbc.JdbcFailures;
import io.sluice.connectors.client.jdbc.Pools;
import io.sluice.connectors.client.jdbc.QualifiedName;
import io.sluice.connectors.client.jdbc.TableLayout;
import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.SinkRows;
import io.sluice.connectors.spi.SinkWriter;
import io.sluice.connectors.support.Daemons;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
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
  private final int timeoutSeconds;

  /** Drivers ignore an interrupt, or close their database for it, so the caller only waits. */
  private final ExecutorService thread =
      new ThreadPoolExecutor(
          0,
          1,
          IDLE_SECONDS,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          task -> Daemons.newThread("database writer", task));

  private volatile @Nullable TableLayout knownLayout;

  JdbcWriter(Pools.Pool pool, QualifiedName name, SinkRows rows, ZoneId zone) {
    this.pool = pool;
    this.name = name;
    this.rows = rows;
    this.zone = zone;
    this.timeoutSeconds = (int) pool.database().queryTimeout().toSeconds();
  }

  @Override
  public List<String> write(List<Change> changes) throws InterruptedException {
    if (changes.isEmpty()) {
      return List.of();
    }
    Attempt attempt = new Attempt(List.copyOf(changes));
    try {
      return thread.submit(attempt::run).get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof SluiceException failure
          ? failure
          : new SluiceException(
              ErrorCode.INTERNAL_ERROR,
              "The JDBC driver failed: " + pool.database().describe(requireNonNull(e.getCause())));
    } finally {
      attempt.abandoned = true;
    }
  }

  @Override
  public void close() {
    if (!thread.isShutdown()) {
      thread.shutdown();
      pool.release();
    }
  }

  private final class Attempt {
    private final List<Change> changes;
    private final List<String> refusals = new ArrayList<>();

    /** Once the caller has stopped waiting, a commit could overwrite what it wrote later. */
    private volatile boolean abandoned;

    Attempt(List<Change> changes) {
      this.changes = changes;
    }

    List<String> run() {
      Connection session;
      try {
        session = pool.borrow();
      } catch (SQLException e) {
        throw JdbcFailures.ofConnecting(e, pool.database());
      }
      try {
        TableLayout layout = knownLayout;
        if (layout == null) {
          layout = TableLayout.discover(session, name, rows.columns(), timeoutSeconds);
          knownLayout = layout;
        }
        RowParameters parameters = new RowParameters(layout, rows.columns(), zone);
        commitIsolating(
            new TableEditor(session, parameters, rows.keyColumns(), timeoutSeconds), changes);
        session.close();
        return refusals;
      } catch (SQLException e) {
        discard(session);
        throw JdbcFailures.ofWriting(e, pool.database(), name);
      } catch (RuntimeException | Error e) {
        discard(session);
        throw e;
      }
    }

    // Some databases commit what is open when a session is closed.
    private void discard(Connection session) {
      knownLayout = null;
      try {
        session.rollback();
      } catch (SQLException broken) {
        // The database undoes it when it misses the session.
      }
      pool.discard(session);
    }

    private void commitIsolating(TableEditor editor, List<Change> part) throws SQLException {
      Optional<SQLException> refusal = commit(editor, part);
      if (refusal.isPresent() && part.size() > 1) {
        commitIsolating(editor, part.subList(0, part.size() / 2));
        commitIsolating(editor, part.subList(part.size() / 2, part.size()));
        return;
      }
      if (refusal.isPresent() && !rows.keyColumns().isEmpty()) {
        // Another writer may have inserted the key between the UPDATE and the INSERT.
        refusal = commit(editor, part);
      }
      refusal.ifPresent(
          cause ->
              refusals.add(
                  "The table %s refuses a row: %s"
                      .formatted(name, pool.database().describe(cause))));
    }

    /** Returns the refusal if the table does not take one of the rows, and then writes none. */
    private Optional<SQLException> commit(TableEditor editor, List<Change> part)
        throws SQLException {
      try {
        editor.apply(part);
        if (abandoned) {
          throw new CancellationException();
        }
        editor.session().commit();
        return Optional.empty();
      } catch (SQLException e) {
        if (!JdbcFailures.isAboutARow(e)) {
          throw e;
        }
        editor.session().rollback();
        return Optional.of(e);
      }
    }
  }
}
