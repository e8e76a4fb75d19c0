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
import io.sluice.engine.ingest.History;
import io.sluice.engine.journal.Journals;
import io.sluice.engine.journal.Sequence;
import io.sluice.engine.log.LogReader;
import io.sluice.engine.query.Queries;
import io.sluice.engine.query.QueryRequest;
import io.sluice.engine.query.QuerySupervisor;
import io.sluice.engine.query.RunningQuery;
import io.sluice.planner.statement.ObjectKind;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One view or standing query, from when it is started or restored until it stops. */
final class DurableQuery implements QuerySupervisor, ResultSink {
  private static final Logger LOG = LoggerFactory.getLogger(DurableQuery.class);

  private static final long POLL_MILLIS = 100;

  private final ObjectName name;
  private final boolean stores;
  private final CutActions actions = new CutActions();
  private final Checkpoints checkpoints;
  private final CheckpointScheduler scheduler;
  private final Sequence sequence;
  private final Set<String> startWarnings = new CopyOnWriteArraySet<>();
  private final RunningQuery query;
  private final DurableOutput output;
  private final List<History> histories = new CopyOnWriteArrayList<>();
  private final List<DurableQuery> views = new CopyOnWriteArrayList<>();
  private volatile @Nullable SluiceException failure;
  private volatile @Nullable String warning;
  private volatile @Nullable ViewRows lastRows;
  private volatile boolean paused;
  private volatile boolean stopping;

  DurableQuery(
      CatalogEntry entry,
      Catalog catalog,
      Queries queries,
      Journals journals,
      Function<DurableQuery, DurableOutput> outputs) {
    Durable definition = (Durable) entry.definition();
    this.name = entry.name();
    this.stores = journals.storage().isDurable();
    this.checkpoints = new Checkpoints(journals.storage().checkpoints(), entry);
    this.scheduler = new CheckpointScheduler(name, checkpoints);
    this.sequence = journals.sequence();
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
      this.output = outputs.apply(this);
      output.setPaused(paused);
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

  DurableOutput output() {
    return output;
  }

  ChangeLog changes() {
    return (ChangeLog) output;
  }

  /** Whether anything waits for it to come to a cut. */
  boolean isAwaited() {
    return !actions.isEmpty();
  }

  Checkpoints checkpoints() {
    return checkpoints;
  }

  /** The histories of the streams that it reads, also through views. A live list. */
  List<History> histories() {
    return histories;
  }

  /** The views that it reads directly. A live list. */
  List<DurableQuery> views() {
    return views;
  }

  /** Whether it, or a view that it reads, waits for a lookup table that does not answer. */
  boolean isStuck() {
    return query.isStuck() || views.stream().anyMatch(DurableQuery::isStuck);
  }

  /**
   * Whether it and the views that it reads have no entries to work through and no files to read.
   */
  boolean isCaughtUp() {
    return query.backlog() == 0
        && !isStuck()
        && histories.stream().noneMatch(history -> history.stream().binding().isFinite())
        && views.stream().allMatch(DurableQuery::isCaughtUp);
  }

  Optional<SluiceException> failure() {
    return Optional.ofNullable(failure);
  }

  /** What whoever created it should know of its start. */
  Set<String> startWarnings() {
    return startWarnings;
  }

  void setPaused(boolean newPaused) {
    paused = newPaused;
    output.setPaused(newPaused);
    query.wake();
  }

  void wake() {
    query.wake();
  }

  /**
   * Does something on its task once it has worked through all entries up to the cut, and none
   * after.
   */
  <T> CompletableFuture<T> at(long cut, Supplier<T> action) {
    CompletableFuture<T> result = actions.add(cut, action);
    failure().ifPresent(actions::fail);
    query.wake();
    return result;
  }

  /**
   * The result of an action; nothing if the query waits for a lookup table, which may never answer.
   */
  <T> Optional<T> await(CompletableFuture<T> action) throws InterruptedException {
    while (true) {
      try {
        return Optional.of(action.get(POLL_MILLIS, TimeUnit.MILLISECONDS));
      } catch (TimeoutException e) {
        if (isStuck() && action.cancel(false)) {
          return Optional.empty();
        }
      } catch (ExecutionException e) {
        throw (SluiceException) requireNonNull(e.getCause());
      }
    }
  }

  /** Does something once a view has caught up, on behalf of a query that starts from its rows. */
  <T> T whenCaughtUp(Supplier<T> action) {
    return awaitOrRefuse(at(sequence.last(), action));
  }

  private <T> T awaitOrRefuse(CompletableFuture<T> action) {
    try {
      return await(action)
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
    if (scheduler.claimIfDue()) {
      var unused = save();
    }
  }

  /** Returns once it has a checkpoint of what it is now. */
  void saveNow() {
    awaitOrRefuse(save());
    Optional<String> fault = scheduler.fault().or(() -> failure().map(Throwable::getMessage));
    if (fault.isPresent()) {
      throw new SluiceException(
          ErrorCode.STORAGE_FAILED, "The " + name + " cannot be followed. " + fault.get());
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
    checkpoints.close();
  }

  QueryStatus status() {
    QueryStatus running = query.status();
    for (DurableQuery view : views) {
      if (view.isStuck()) {
        running = running.with(QueryStatus.State.WAITING, view.status().problem());
      }
    }
    SluiceException error = failure;
    Optional<DurableOutput.Trouble> trouble = output.trouble();
    if (error != null) {
      return running.with(QueryStatus.State.FAILED, error.getMessage());
    }
    String problem =
        trouble.map(DurableOutput.Trouble::reason).or(scheduler::fault).orElse(running.problem());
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
    return output.trouble().isPresent();
  }

  @Override
  public void reached(long worked) {
    output.seal(worked);
    if (name.kind() == ObjectKind.VIEW) {
      lastRows = query.circuit().rows();
    }
    actions.runDue(query::hasPassed);
  }

  @Override
  public boolean readersHaveRoom() {
    return !(output instanceof ChangeLog changes) || changes.log().hasRoom();
  }

  @Override
  public void stalled() {
    changeLog().ifPresent(changes -> changes.log().readers().forEach(LogReader::wake));
  }

  @Override
  public void lost(Problem problem) {
    output.lost(problem);
  }

  @Override
  public long unwritten() {
    return output.unwritten();
  }

  @Override
  public long heldBytes() {
    return output.heldBytes();
  }

  @Override
  public void rows(Batch batch) {
    warning = null;
    scheduler.noteRows();
    output.rows(batch);
  }

  @Override
  public boolean isCrowded() {
    return output.isCrowded();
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

  private Optional<ChangeLog> changeLog() {
    return output instanceof ChangeLog changes ? Optional.of(changes) : Optional.empty();
  }

  private void release(SluiceException reason) {
    lastRows = null;
    output.close(reason);
    actions.fail(reason);
  }

  /** A checkpoint counts only when the rows before it are safe, or a crash would lose them. */
  private CompletableFuture<?> save() {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    var unused =
        at(
                0,
                () -> {
                  Runnable writing = stores ? scheduler.capture(query, changeLog()) : () -> {};
                  output.afterRows(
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
