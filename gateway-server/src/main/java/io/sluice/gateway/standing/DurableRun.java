package io.sluice.gateway.standing;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.intake.Problem;
import io.sluice.core.batch.Batch;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.gateway.catalog.Catalog;
import io.sluice.gateway.catalog.CatalogEntry;
import io.sluice.gateway.catalog.Durable;
import io.sluice.gateway.catalog.ObjectName;
import io.sluice.gateway.circuit.ViewRows;
import io.sluice.gateway.engine.api.QueryStatus;
import io.sluice.gateway.engine.api.ResultSink;
import io.sluice.gateway.history.Place;
import io.sluice.gateway.query.Queries;
import io.sluice.gateway.query.QueryRequest;
import io.sluice.gateway.query.RunningQuery;
import io.sluice.gateway.query.Steward;
import io.sluice.planner.statement.ObjectKind;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One view or standing query, from when it is started or restored until it stops. */
final class DurableRun implements Steward, ResultSink {
  private static final Logger LOG = LoggerFactory.getLogger(DurableRun.class);

  /** Saving may take at most one part in so many of its time. */
  private static final int WORK_PER_SAVING = 10;

  private static final long POLL_MILLIS = 100;

  /** Something to do on the query's task once it has worked through all entries up to a number. */
  private record Visit<T>(long cut, Function<RunningQuery, T> action, CompletableFuture<T> result) {
    void make(RunningQuery query) {
      if (!result.isDone()) {
        result.complete(action.apply(query));
      }
    }
  }

  private final ObjectName name;
  private final String fingerprint;
  private final Queue<Visit<?>> visits = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean saving = new AtomicBoolean();
  private final Set<String> startWarnings = new CopyOnWriteArraySet<>();
  private final RunningQuery query;
  private final Outlet outlet;
  private volatile @Nullable Checkpoints checkpoints;
  private volatile @Nullable SluiceException failure;
  private volatile @Nullable String warning;
  private volatile @Nullable String savingFault;
  private volatile @Nullable ViewRows lastRows;
  private volatile boolean paused;
  private volatile boolean stopping;
  private volatile long saveNoSoonerThan;

  /**
   * Since the last checkpoint. The wall clock can give rows while no place changes. Of the task.
   */
  private boolean gaveRows;

  DurableRun(
      CatalogEntry entry, Catalog catalog, Queries queries, Function<DurableRun, Outlet> outlets) {
    Durable definition = (Durable) entry.definition();
    this.name = entry.name();
    this.fingerprint = definition.blueprint().fingerprint();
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

  Outlet outlet() {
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
    checkpoints = stored;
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
    Visit<T> visit = new Visit<>(cut, action, new CompletableFuture<>());
    visits.add(visit);
    failure().ifPresent(this::failVisits);
    query.wake();
    return visit.result;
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

  /** A view's rows when it last stood between two entries. */
  Optional<ViewRows> lastRows() {
    return Optional.ofNullable(lastRows);
  }

  /** Saves a checkpoint if one is worth its cost now. */
  void saveInTime() {
    if (System.currentTimeMillis() >= saveNoSoonerThan && !saving.getAndSet(true)) {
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
    Checkpoints stored = checkpoints;
    if (stored != null) {
      stored.close();
    }
  }

  QueryStatus status() {
    QueryStatus running = query.status();
    SluiceException error = failure;
    Optional<Outlet.Trouble> trouble = outlet.trouble();
    if (error != null) {
      return running.with(QueryStatus.State.FAILED, error.getMessage());
    }
    String problem =
        trouble
            .map(Outlet.Trouble::reason)
            .or(() -> Optional.ofNullable(savingFault))
            .orElse(running.problem());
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
    for (Iterator<Visit<?>> waiting = visits.iterator(); waiting.hasNext(); ) {
      Visit<?> visit = waiting.next();
      if (visit.cut <= complete) {
        visit.make(query);
        waiting.remove();
      }
    }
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
    gaveRows = true;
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
    failVisits(reason);
  }

  private void failVisits(SluiceException reason) {
    for (Visit<?> visit; (visit = visits.poll()) != null; ) {
      visit.result.completeExceptionally(reason);
    }
  }

  /** A checkpoint counts only when the rows before it are safe, or a crash would lose them. */
  private CompletableFuture<?> save() {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    var unused =
        visit(
                0,
                current -> {
                  Checkpoints stored = checkpoints;
                  List<Place> places = current.places();
                  long began = System.currentTimeMillis();
                  List<byte[]> state =
                      stored != null
                              && (gaveRows || savingFault != null || stored.isOutdated(places))
                          ? current.circuit().save()
                          : null;
                  gaveRows = false;
                  long spent = System.currentTimeMillis() - began;
                  outlet.afterRows(
                      () -> {
                        if (stored != null && state != null) {
                          write(stored, places, state, spent);
                        }
                        saving.set(false);
                        done.complete(true);
                      });
                  return true;
                })
            .exceptionally(failed -> done.complete(false));
    return done;
  }

  private void write(Checkpoints stored, List<Place> places, List<byte[]> state, long spent) {
    long began = System.currentTimeMillis();
    try {
      stored.save(fingerprint, places, state);
      savingFault = null;
    } catch (SluiceException | OutOfMemoryError e) {
      if (savingFault == null) {
        LOG.warn("The {} cannot save a checkpoint, and will try again: {}", name, e.getMessage());
      }
      savingFault = "Its last checkpoint could not be saved: " + e.getMessage();
    }
    long now = System.currentTimeMillis();
    saveNoSoonerThan = now + WORK_PER_SAVING * (spent + now - began);
  }
}
