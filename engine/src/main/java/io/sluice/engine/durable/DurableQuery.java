package io.sluice.engine.durable;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.intake.Problem;
import io.sluice.core.batch.Batch;
import io.sluice.core.operator.Operator;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.api.ResultSink;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.circuit.Blueprint;
import io.sluice.engine.circuit.Circuit;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.engine.ingest.History;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.Journals;
import io.sluice.engine.journal.Retention;
import io.sluice.engine.journal.Sequence;
import io.sluice.engine.log.LogReader;
import io.sluice.engine.memory.EvictedException;
import io.sluice.engine.query.Queries;
import io.sluice.engine.query.QueryRequest;
import io.sluice.engine.query.QuerySupervisor;
import io.sluice.engine.query.RunningQuery;
import io.sluice.planner.statement.ObjectKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One view or standing query, from when it is started or restored until it stops. */
final class DurableQuery implements QuerySupervisor, ResultSink {
  private static final Logger LOG = LoggerFactory.getLogger(DurableQuery.class);

  private static final long POLL_MILLIS = 100;

  /** How long an edit, or an engine that is stopping, waits for its sink and its checkpoint. */
  static final Duration PATIENCE = Duration.ofSeconds(5);

  private final ObjectName name;
  private final boolean stores;
  private final CutActions actions = new CutActions();
  private final Checkpoints checkpoints;
  private final CheckpointScheduler scheduler;
  private final Sequence sequence;
  private final Set<String> startWarnings = new CopyOnWriteArraySet<>();
  private final RunningQuery query;
  private final DurableOutput output;
  private final @Nullable ClockTicker ticker;
  private final Optional<String> caveat;
  private final List<History> histories = new CopyOnWriteArrayList<>();
  private final List<DurableQuery> views = new CopyOnWriteArrayList<>();
  private final AtomicReference<@Nullable Eviction> eviction = new AtomicReference<>();
  private volatile @Nullable SluiceException failure;

  private volatile @Nullable String warning;
  private volatile @Nullable String startProblem;

  private volatile String sql;
  private volatile boolean paused;
  private volatile boolean stopping;
  private volatile boolean awaitsReaders;

  // Guarded by this.
  private @Nullable ViewRows lastRows;
  private boolean closed;
  private final List<Hold> backlog = new ArrayList<>();

  // Of the query's task.
  private long firstRowsEntry = Long.MIN_VALUE;
  private long expiryEntry;

  DurableQuery(
      CatalogEntry entry,
      Catalog catalog,
      Queries queries,
      Journals journals,
      Function<DurableQuery, DurableOutput> outputs) {
    Durable definition = (Durable) entry.definition();
    this.name = entry.name();
    this.stores = journals.storage().isDurable();
    this.checkpoints = new Checkpoints(journals.storage(), entry);
    this.scheduler = new CheckpointScheduler(name, checkpoints);
    this.sequence = journals.sequence();
    this.paused = entry.paused();
    this.sql = entry.sql();
    this.query =
        queries.create(
            new QueryRequest(
                name.name(),
                kindOf(entry),
                null,
                entry.sql(),
                definition.blueprint(),
                catalog.restrictedTo(entry.uses()),
                Set.of()),
            this,
            this);
    this.ticker =
        definition.blueprint().followsClock()
            ? new ClockTicker(this, queries.workers(), sequence)
            : null;
    this.caveat = entry.staleClockWarning();
    try {
      this.output = outputs.apply(this);
      output.setPaused(paused);
    } catch (RuntimeException e) {
      query.close();
      throw e;
    }
  }

  static QueryStatus.Kind kindOf(CatalogEntry entry) {
    return switch (entry.name().kind()) {
      case VIEW -> QueryStatus.Kind.VIEW;
      case SUBSCRIPTION -> QueryStatus.Kind.SUBSCRIPTION;
      default -> QueryStatus.Kind.STANDING;
    };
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
    return !actions.isEmpty() || (ticker != null && ticker.isAwaited());
  }

  /** What each reader of a view should know. */
  Optional<String> caveat() {
    return caveat;
  }

  /** It and the views that it reads, directly or not, as far as the wall clock moves their rows. */
  Stream<DurableQuery> clockFollowers() {
    return Stream.concat(
            views.stream().flatMap(DurableQuery::clockFollowers),
            ticker == null ? Stream.empty() : Stream.of(this))
        .distinct();
  }

  /** Of one that follows the clock: as {@link ClockTicker#request}. */
  CompletableFuture<Boolean> tick() {
    ClockTicker own = requireNonNull(ticker);
    CompletableFuture<Boolean> result = own.request();
    failure().ifPresent(own::close);
    query.wake();
    return result;
  }

  /**
   * Stores the changes that the clock has had a part in, before they go outside. A replay would
   * give others, and so might never take back a row that a sink has. It waits for the disk.
   */
  void storeClockChanges() {
    if (stores) {
      clockFollowers().forEach(view -> view.changes().journal().ifPresent(Journal::flush));
    }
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

  /** Whether rows leave a view by its RETAIN, or by that of a view whose rows it follows. */
  boolean dropsOldRows() {
    Blueprint blueprint = query.circuit().blueprint();
    return !blueprint.kept().orElseThrow().equals(Retention.ALL)
        || (blueprint.plan().changing() && views.stream().anyMatch(DurableQuery::dropsOldRows));
  }

  /** The time just after that of the last row that such a RETAIN has taken from it. */
  long expiredUntil() {
    Circuit circuit = query.circuit();
    return views.stream()
        .filter(view -> circuit.blueprint().plan().changing())
        .mapToLong(DurableQuery::expiredUntil)
        .reduce(circuit.expiredUntil(), Math::max);
  }

  /** Takes a definition that means the same, and may have other options and names. */
  void redefine(CatalogEntry entry) {
    sql = entry.sql();
    Blueprint next = ((Durable) entry.definition()).blueprint();
    if (output instanceof ChangeLog changes && failure == null) {
      CompletableFuture<?> done =
          at(
              0,
              () -> {
                Circuit circuit = query.circuit();
                if (!next.kept().equals(circuit.blueprint().kept())
                    || next.correctFor() != circuit.blueprint().correctFor()) {
                  circuit.takeOptionsOf(next);
                  // What expires by that leaves before any cut that is taken after the edit.
                  expiryEntry = hasRowsToExpire() ? sequence.next() : expiryEntry;
                  scheduler.noteRows();
                  query.wake();
                }
                changes.rename(entry.schema());
                return true;
              });
      awaitBriefly(done);
    }
  }

  /** Whether it has worked through all entries so far in the time that an edit waits. */
  boolean catchUpBriefly() {
    return awaitBriefly(at(sequence.last(), () -> true));
  }

  /** As {@link #catchUpBriefly}, and until the rows of those entries are written. */
  void awaitWrittenBriefly() {
    if (!isPaused()) {
      CompletableFuture<Boolean> written = new CompletableFuture<>();
      Supplier<Boolean> afterRows =
          () -> {
            output.afterRows(() -> written.complete(true));
            return true;
          };
      awaitBriefly(at(sequence.last(), afterRows).thenCompose(unused -> written));
    }
  }

  /** Whether an action has been done in the time that an edit waits. If not, it stays due. */
  private boolean awaitBriefly(CompletableFuture<?> action) {
    return !isStuck()
        && action
            .handle((value, failed) -> failed == null)
            .completeOnTimeout(false, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
            .join();
  }

  /** Whether it, or a view that it reads, waits for something that may never come. */
  boolean isStuck() {
    return obstacle().isPresent();
  }

  /** What that is, as in "it is waiting for a lookup table". */
  Optional<String> obstacle() {
    return query.isStuck()
        ? Optional.of("a lookup table")
        : query
            .circuit()
            .tables()
            .fault()
            .map(reason -> "the disk (" + reason + ")")
            .or(() -> views.stream().flatMap(view -> view.obstacle().stream()).findFirst());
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

  /** For a start that nobody may have asked for, so the log and its status say it too. */
  void warnOfStart(String message) {
    LOG.warn("{}", message);
    startWarnings.add(message);
    startProblem = message;
  }

  void setPaused(boolean newPaused) {
    paused = newPaused;
    output.setPaused(newPaused);
    query.wake();
  }

  /** While a view does, it takes no entry, and a reader begins where it stands. */
  void setAwaitsReaders(boolean awaits) {
    awaitsReaders = awaits;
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
    return at(cut, action, value -> {});
  }

  /** A view's rows at a cut, for the caller to close unless it cancels the result in time. */
  CompletableFuture<ViewRows> rowsAt(long cut) {
    return at(cut, query.circuit()::rows, ViewRows::close);
  }

  /** A view's rows and time, for a query that goes on with its changes. Called on its task. */
  ViewRows rowsForReader() {
    if (changes().passesTimeOn()) {
      query.catchUpWithTime();
    }
    return query.circuit().rows();
  }

  private <T> CompletableFuture<T> at(long cut, Supplier<T> action, Consumer<T> discard) {
    CompletableFuture<T> result = actions.add(cut, action, discard);
    failure().ifPresent(actions::fail);
    query.wake();
    return result;
  }

  /** The result of an action; nothing if the query is stuck. */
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
    return awaitOrRefuse(at(awaitsReaders ? 0 : sequence.last(), action));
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
                          + "' is waiting for "
                          + obstacle().orElse("a lookup table")
                          + "; try again when that answers"));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SluiceException(ErrorCode.QUERY_CANCELLED, "The query was stopped", e);
    }
  }

  /** A view's rows when it last stood between two entries, for the caller to close. */
  synchronized Optional<ViewRows> lastRows() {
    return Optional.ofNullable(lastRows).map(ViewRows::copy);
  }

  /** Takes over the rows that a view is to show if it cannot go on. */
  void keep(ViewRows rows) {
    ViewRows spare = rows;
    synchronized (this) {
      if (!closed) {
        spare = lastRows;
        lastRows = rows;
      }
    }
    if (spare != null) {
      spare.close();
    }
  }

  /** Lets the journals go that a view which has stopped was holding. */
  void abandon(SluiceException reason) {
    failure = reason;
    checkpoints.close();
    synchronized (this) {
      backlog.forEach(Hold::close);
    }
  }

  /** Saves a checkpoint if one is worth its cost now. */
  void saveInTime() {
    if (scheduler.claimIfDue()) {
      var unused = save(stores);
    }
  }

  /** Returns once it has a checkpoint of what it is now. */
  void saveNow() {
    awaitOrRefuse(save(stores));
    Optional<String> fault = scheduler.fault().or(() -> failure().map(Throwable::getMessage));
    if (fault.isPresent()) {
      throw new SluiceException(
          ErrorCode.STORAGE_FAILED, "The " + name + " cannot be followed. " + fault.get());
    }
  }

  /** Takes no more events, and saves where it is. */
  CompletableFuture<?> stop() {
    stopping = true;
    return save(stores);
  }

  /**
   * As {@link #stop}, also with no data directory. Says whether its newest checkpoint is now where
   * it stands, with all its rows written.
   */
  boolean suspend() {
    stopping = true;
    return failure == null
        && output.trouble().isEmpty()
        && awaitBriefly(save(true))
        && failure == null
        && scheduler.fault().isEmpty();
  }

  /** Goes on after {@link #suspend}. */
  void goOn() {
    if (!stores) {
      checkpoints.keepOnlyFirst();
    }
    stopping = false;
    query.wake();
  }

  void close(SluiceException reason) {
    failure = reason;
    query.close();
    release(reason);
    checkpoints.close();
    synchronized (this) {
      closed = true;
      backlog.forEach(Hold::close);
      if (lastRows != null) {
        lastRows.close();
        lastRows = null;
      }
    }
  }

  QueryStatus status() {
    QueryStatus running = query.status().withSql(sql);
    for (DurableQuery view : views) {
      if (view.isStuck()) {
        running = running.with(QueryStatus.State.WAITING, view.status().problem());
      }
    }
    SluiceException error = failure;
    Optional<DurableOutput.Trouble> trouble = trouble();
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
        problem == null ? caveat.orElse(warning == null ? startProblem : warning) : problem);
  }

  @Override
  public boolean isPaused() {
    return paused || stopping || awaitsReaders || eviction.get() != null;
  }

  /** With a data directory it has a checkpoint already. */
  @Override
  public boolean setAside(Runnable stop) {
    Eviction first = new Eviction(stop);
    if (!stores && eviction.compareAndSet(null, first)) {
      first.stopAfter(save(true), () -> failure != null || isStuck() || isWaiting());
    }
    return !stores;
  }

  @Override
  public boolean isWaiting() {
    return trouble().isPresent();
  }

  @Override
  public void reached(long workedInput) {
    long worked = ticker == null ? workedInput : Math.max(workedInput, ticker.lastEntry());
    output.seal(worked);
    if (name.kind() == ObjectKind.VIEW) {
      keep(query.circuit().rows());
      if (hasRowsToExpire()) {
        expireMore(worked);
        return;
      }
    }
    if (ticker == null || !ticker.tick()) {
      actions.runDue(cut -> !hasRowsToExpire() && query.hasPassed(cut));
    }
  }

  /**
   * Rows so far get a number below every entry's, so that they are written before more are made.
   */
  @Override
  public void takesFirstRows() {
    if (output instanceof Outbox) {
      output.seal(++firstRowsEntry);
    }
  }

  @Override
  public boolean isRead() {
    return !(output instanceof ChangeLog changes) || changes.isRead();
  }

  @Override
  public boolean passesTimeOn() {
    return output instanceof ChangeLog changes && changes.passesTimeOn();
  }

  @Override
  public long wantedCti() {
    return output instanceof ChangeLog changes ? changes.wantedCti() : Operator.NO_DEADLINE;
  }

  @Override
  public boolean readersHaveRoom() {
    return !(output instanceof ChangeLog changes) || changes.log().hasRoom();
  }

  @Override
  public boolean readersCanBeginAfresh() {
    return changeLog().stream()
        .flatMap(changes -> changes.log().cursors().stream())
        .allMatch(
            cursor ->
                cursor.scan().input().scan().stream().isRelation()
                    || cursor.reader().canBeginAfresh());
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
  public void dropHeld() {
    // One whose output could not be made is stopped by its constructor.
    if (output != null) {
      output.dropHeld();
    }
  }

  @Override
  public void rows(Batch batch) {
    warning = null;
    scheduler.noteRows();
    long before = output.heldBytes();
    output.rows(batch);
    Eviction due = eviction.get();
    if (due != null) {
      due.gave(output.heldBytes() - before);
    }
  }

  @Override
  public boolean isCrowded() {
    return output.isCrowded() || query.circuit().tables().isCrowded();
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
    if (!stores
        && (EvictedException.isCauseOf(error)
            || (name.kind() != ObjectKind.VIEW && views.isEmpty()))) {
      holdBacklog();
    }
    failure = error;
    release(
        new SluiceException(
            error.code(), "The " + name + " has stopped: " + error.getMessage(), error));
  }

  /**
   * Gives the rows that were too many to leave with the entry that ended their time, in entries of
   * its own.
   */
  private void expireMore(long worked) {
    if (expiryEntry <= worked) {
      expiryEntry = sequence.next();
    }
    if (!output.isCrowded() && query.hasPassed(expiryEntry)) {
      query.circuit().settle();
      output.seal(expiryEntry);
      expiryEntry = 0;
      query.wake();
    }
  }

  /** With no data directory, no checkpoint holds the events that it needs to go on. */
  private void holdBacklog() {
    List<Hold> holds =
        Stream.concat(
                histories.stream().map(History::journal),
                Stream.concat(views.stream(), Stream.of(this))
                    .flatMap(each -> each.changeLog().stream())
                    .flatMap(changes -> changes.journal().stream()))
            .map(Journal::holdAll)
            .toList();
    synchronized (this) {
      backlog.addAll(holds);
      if (closed) {
        backlog.forEach(Hold::close);
      }
    }
  }

  private Optional<DurableOutput.Trouble> trouble() {
    return output
        .trouble()
        .or(
            () ->
                query
                    .circuit()
                    .tables()
                    .fault()
                    .map(
                        reason ->
                            new DurableOutput.Trouble(
                                "Its rows cannot be stored: " + reason, true)));
  }

  private boolean hasRowsToExpire() {
    return query.circuit().hasExpiredRows() && !changes().isRecovering();
  }

  private Optional<ChangeLog> changeLog() {
    return output instanceof ChangeLog changes ? Optional.of(changes) : Optional.empty();
  }

  private void release(SluiceException reason) {
    output.close(reason);
    actions.fail(reason);
    if (ticker != null) {
      ticker.close(reason);
    }
  }

  /** A checkpoint counts only when the rows before it are safe, or a crash would lose them. */
  private CompletableFuture<Boolean> save(boolean withState) {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    var unused =
        at(
                0,
                () -> {
                  if (withState && !stores) {
                    // The last one that it saved is gone.
                    scheduler.noteRows();
                  }
                  Runnable writing =
                      withState
                          ? scheduler.capture(query, changeLog(), output.written())
                          : () -> {};
                  output.afterRows(
                      () -> {
                        writing.run();
                        if (withState && scheduler.fault().isEmpty()) {
                          output.checkpointed();
                        }
                        if (eviction.get() != null) {
                          checkpoints.moveOutOfHeap();
                        }
                        done.complete(true);
                      });
                  return true;
                })
            .exceptionally(failed -> done.complete(false));
    return done;
  }
}
