package io.sluice.engine.durable;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.intake.Problem;
import io.sluice.core.batch.Batch;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.api.ResultSink;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.engine.query.Queries;
import io.sluice.engine.query.QueryRequest;
import io.sluice.engine.query.QuerySupervisor;
import io.sluice.engine.query.RunningQuery;
import io.sluice.planner.statement.ObjectKind;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One view or standing query, from when it is started or restored until it stops. */
final class DurableQuery implements QuerySupervisor, ResultSink {
  private static final Logger LOG = LoggerFactory.getLogger(DurableQuery.class);

  private static final long POLL_MILLIS = 100;

  private final ObjectName name;
  private final String fingerprint;
  private final CutActions visits = new CutActions();
  private final CheckpointScheduler saver;
  private final Set<String> startWarnings = new CopyOnWriteArraySet<>();
  private final RunningQuery query;
  private final DurableOutput outlet;
  private volatile @Nullable SluiceException failure;
  private volatile @Nullable String warning;
  private volatile @Nullable ViewRows lastRows;
  private volatile boolean paused;
  private volatile boolean stopping;

  DurableQuery(
      CatalogEntry entry,
      Catalog catalog,
      Queries queries,
      Function<DurableQuery, DurableOutput> outlets) {
    Durable definition = (Durable) entry.definition();
    this.name = entry.name();
    this.fingerprint = definition.blueprint().fingerprint();
    this.saver = new CheckpointScheduler(name, fingerprint);
    this.paused = entry.paused();
    this.query =
        queries.create(
            new QueryRequest(
                name.name(),
                kindOf(entry),
                null,
                entry.sql(),
                definition.blueprint(),
                catalog,
                Set.of()),
            this,
            this);
    try {
      this.outlet = outlets.apply(this);
      outlet.setPaused(paused);
    } catch (RuntimeException e) {
      query.close();
      throw e;
    }
  }

  static QueryStatus.Kind kindOf(CatalogEntry entry) {
    return entry.name().kind() == ObjectKind.VIEW
        ? QueryStatus.Kind.VIEW
        : QueryStatus.Kind.STANDING;
  }

  RunningQuery query() {
    return query;
  }

  DurableOutput outlet() {
    return outlet;
  }

  String fingerprint() {
    return fingerprint;
  }

  Optional<SluiceException> failure() {
    return Optional.ofNullable(failure);
  }

  /** What whoever created it should know of its start. */
  Set<String> startWarnings() {
    return startWarnings;
  }

  void keep(Checkpoints stored) {
    saver.keep(stored);
  }

  void setPaused(boolean newPaused) {
    paused = newPaused;
    outlet.setPaused(newPaused);
    query.wake();
  }

  void wake() {
    query.wake();
  }

  /**
   * Does something with the query once it has worked through all entries up to the cut, and none
   * after.
   */
  <T> CompletableFuture<T> visit(long cut, Function<RunningQuery, T> action) {
    CompletableFuture<T> result = visits.add(cut, action);
    failure().ifPresent(visits::fail);
    query.wake();
    return result;
  }

  /**
   * The result of a visit; nothing if the query waits for a lookup table, which may never answer.
   */
  <T> Optional<T> await(CompletableFuture<T> visit) throws InterruptedException {
    while (true) {
      try {
        return Optional.of(visit.get(POLL_MILLIS, TimeUnit.MILLISECONDS));
      } catch (TimeoutException e) {
        if (query.isStuck() && visit.cancel(false)) {
          return Optional.empty();
        }
      } catch (ExecutionException e) {
        throw (SluiceException) requireNonNull(e.getCause());
      }
    }
  }

  /** Visits a view and waits for the result, on behalf of a query that starts from its state. */
  <T> T consult(long cut, Function<RunningQuery, T> action) {
    try {
      return await(visit(cut, action))
          .orElseThrow(
              () ->
                  new SluiceException(
                      ErrorCode.SOURCE_UNAVAILABLE,
                      "The materialized view '"
                          + name.name()
                          + "' is waiting for a lookup table; try again when that answers"));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SluiceException(ErrorCode.QUERY_CANCELLED, "The query was stopped", e);
    }
  }

  /** A view's rows when it last stood between two entries. */
  Optional<ViewRows> lastRows() {
    return Optional.ofNullable(lastRows);
  }

  /** Saves a checkpoint if one is worth its cost now. */
  void saveInTime() {
    if (saver.claimIfDue()) {
      var unused = save();
    }
  }

  /** Takes no more events, and saves where it is. */
  CompletableFuture<?> stop() {
    stopping = true;
    return save();
  }

  void close(SluiceException reason) {
    failure = reason;
    query.close();
    release(reason);
    saver.close();
  }

  QueryStatus status() {
    QueryStatus running = query.status();
    SluiceException error = failure;
    Optional<DurableOutput.Trouble> trouble = outlet.trouble();
    if (error != null) {
      return running.with(QueryStatus.State.FAILED, error.getMessage());
    }
    String problem =
        trouble.map(DurableOutput.Trouble::reason).or(saver::fault).orElse(running.problem());
    if (paused) {
      return running.with(QueryStatus.State.PAUSED, problem);
    }
    return running.with(
        trouble
            .map(each -> each.retried() ? QueryStatus.State.WAITING : QueryStatus.State.FAILED)
            .orElse(running.state()),
        problem == null ? warning : problem);
  }

  @Override
  public boolean isPaused() {
    return paused || stopping;
  }

  @Override
  public boolean isWaiting() {
    return outlet.trouble().isPresent();
  }

  @Override
  public void reached(long worked, long complete) {
    outlet.seal(worked);
    if (name.kind() == ObjectKind.VIEW) {
      lastRows = query.circuit().rows();
    }
    visits.make(complete, query);
  }

  @Override
  public void lost(Problem problem) {
    outlet.lost(problem);
  }

  @Override
  public long unwritten() {
    return outlet.unwritten();
  }

  @Override
  public long heldBytes() {
    return outlet.heldBytes();
  }

  @Override
  public void rows(Batch batch) {
    warning = null;
    saver.noteRows();
    outlet.rows(batch);
  }

  @Override
  public boolean isCrowded() {
    return outlet.isCrowded();
  }

  /** With no reader, the latest since its last row stands in {@code sys.queries}. */
  @Override
  public void warn(String message) {
    warning = message;
  }

  @Override
  public void end() {
    throw new IllegalStateException("A circuit that has no client does not end");
  }

  /**
   * Its checkpoints go on holding the journals, so that it can be tried again with nothing lost.
   */
  @Override
  public void fail(SluiceException error) {
    if (!stopping && error.code() != ErrorCode.CONNECTION_LOST) {
      LOG.error("The {} has stopped: {}", name, error.getMessage());
    }
    failure = error;
    release(
        new SluiceException(
            error.code(), "The " + name + " has stopped: " + error.getMessage(), error));
  }

  private void release(SluiceException reason) {
    lastRows = null;
    outlet.close(reason);
    visits.fail(reason);
  }

  /** A checkpoint counts only when the rows before it are safe, or a crash would lose them. */
  private CompletableFuture<?> save() {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    var unused =
        visit(
                0,
                current -> {
                  Runnable writing = saver.capture(current);
                  outlet.afterRows(
                      () -> {
                        writing.run();
                        done.complete(true);
                      });
                  return true;
                })
            .exceptionally(failed -> done.complete(false));
    return done;
  }
}
