package io.sluice.engine.query;

import io.sluice.connectors.intake.Problem;
import io.sluice.core.batch.Batch;
import io.sluice.core.operator.LookupTable;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.TimeGate;
import io.sluice.core.unnest.UnnestSpec;
import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.api.ResultSink;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.circuit.Blueprint;
import io.sluice.engine.circuit.Circuit;
import io.sluice.engine.circuit.CircuitTables;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.engine.journal.Arrival;
import io.sluice.engine.log.LogCursor;
import io.sluice.engine.log.LogReader;
import io.sluice.engine.log.ScanReader;
import io.sluice.engine.memory.EvictedException;
import io.sluice.engine.memory.MemoryBudget;
import io.sluice.engine.scheduler.SerialTask;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.runtime.CalcSpec;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One continuous query while it runs. Its operators are called only from the steps of its one task.
 */
public final class RunningQuery extends OpenQuery implements LogReader {

  /** How many entries a query works through before other queries get a turn. */
  private static final int ENTRIES_PER_TURN = 16;

  private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  private final QueryRequest request;
  private long arrivalTime = TimeGate.NO_CTI;
  private volatile boolean holdsStateOfEvents;

  private final QuerySupervisor supervisor;

  private final SerialTask task;
  private final QueryScheduler scheduler;

  private final QueryOutput output;
  private final Circuit circuit;
  private final QueryClock clock;
  private final QueryLookups lookups;
  private final Overrun overrun;

  private final Work work = new Work();
  private final List<LogCursor> ofViews = new CopyOnWriteArrayList<>();

  RunningQuery(QueryRequest request, ResultSink sink, QuerySupervisor supervisor, Queries queries) {
    super(
        queries,
        sink,
        problemsOf(request, sink, supervisor, queries),
        request.blueprint().plan().root(),
        request.blueprint().id() == Blueprint.CLIENT
            ? MemoryBudget.Rank.CLIENT_QUERY
            : MemoryBudget.Rank.DURABLE_QUERY);
    this.request = request;
    this.supervisor = supervisor;
    this.task = queries.workers().serial(this::step);
    if (mayRunAway(request.blueprint().plan())) {
      task.keepOnPool();
    }
    this.overrun = new Overrun(queries.workers(), this::cursors, this::excuseLag, this::failNow);
    this.lookups =
        new QueryLookups(
            request.catalog(),
            queries.workers(),
            queries.stallWarningMillis(),
            task::wake,
            sink::warn,
            this::countCaches);
    this.output = new QueryOutput(sink, this::stop);
    try {
      this.circuit =
          new Circuit(
              request.blueprint(),
              this,
              output,
              new CircuitTables(
                  queries.tables(),
                  CircuitTables.folder(request.id(), request.blueprint().id()),
                  this::maintainTables),
              supervisor::isRead,
              new CatalogScanTimes(request.catalog()),
              queries.workers().clock());
    } catch (RuntimeException e) {
      memory.close();
      lookups.close();
      throw e;
    }

    this.scheduler =
        new QueryScheduler(
            sink,
            supervisor,
            lookups,
            queries.ingest().journals().sequence(),
            patience(request),
            work,
            task::wake);
    this.clock =
        new QueryClock(
            circuit, queries.workers(), queries.stallWarningMillis(), scheduler::add, sink::warn);
  }

  @Override
  public long arrivalTime() {
    return arrivalTime;
  }

  @Override
  public long stampTime() {
    return circuit.stampTime();
  }

  @Override
  public Supplier<String> describe(long[] starts, int row, Supplier<String> values) {
    return scheduler.inputs().message(starts, row).orElse(values);
  }

  public QueryRequest request() {
    return request;
  }

  /** To be used before {@link #begin}, and from then on only on the query's task. */
  public Circuit circuit() {
    return circuit;
  }

  public ScanReader readerOf(Pipeline.Input input) {
    return new ScanReader(
        input,
        request.catalog().base(input.scan().stream()).orElse(null),
        problems::report,
        this::warn);
  }

  /** Takes cursors of streams. */
  public void attach(List<LogCursor> cursors) {
    clock.watch(cursors);
    scheduler.attach(cursors);
    cursors.forEach(this::askForSilence);
  }

  /** Takes a cursor of a view's changes, and the rows that come before those, which it closes. */
  public void attach(LogCursor cursor, @Nullable ViewRows firstRows) {
    boolean drives = !QueryInputs.isOfTable(cursor);
    if (firstRows == null) {
      scheduler.attach(List.of(cursor));
    } else {
      // Nobody sees a view before it has them all, and one update would be in the heap whole.
      scheduler.attach(cursor, firstRows, drives && request.kind() != QueryStatus.Kind.VIEW);
    }
    if (drives) {
      ofViews.add(cursor);
      askForSilence(cursor);
      wake();
    }
  }

  /**
   * Takes the time of the entries that went by while it slept. Called on its task, between entries.
   */
  public void catchUpWithTime() {
    for (LogCursor cursor : cursors()) {
      cursor.sleepUntil(TimeGate.NO_CTI);
      if (cursor.skipped().cti() != TimeGate.NO_CTI) {
        work.process(cursor, null, cursor.skipped().cti());
      }
    }
  }

  /** Lets its operators give what is due by a time. Called on its task, between entries. */
  public void onWallClock(long now) {
    circuit.onWallClock(now);
    work.afterWork();
  }

  /** Runs a short action on its task, between entries. */
  public void execute(Runnable action) {
    scheduler.add(action);
  }

  public void begin() {
    scheduler.begin(
        circuit::startTables,
        () -> {
          circuit.start();
          work.afterWork();
        });
  }

  /** As {@link QueryScheduler#stalledDuring}. */
  void stalledDuring(Runnable wait) {
    scheduler.stalledDuring(wait);
  }

  /** In the order of the circuit's inputs, if it has no client. */
  public List<LogCursor> cursors() {
    return scheduler.inputs().cursors();
  }

  /** Whether no entry up to this number is left for it. Called on its task. */
  public boolean hasPassed(long number) {
    return scheduler.inputs().havePassed(number);
  }

  public long backlog() {
    return scheduler.backlog();
  }

  /** Whether it holds more than copies of tables, which need no event to be made again. */
  public boolean holdsStateOfEvents() {
    return holdsStateOfEvents;
  }

  /** Whether it waits for a lookup table that does not answer. */
  public boolean isStuck() {
    return lookups.areStuck();
  }

  /** Goes on with the lookup tables as another catalog defines them. */
  public void useTablesOf(Catalog catalog) {
    lookups.reopen(catalog);
  }

  /** Tells of a row of its result that could not be written. */
  public void reportUnwritten(String reason) {
    problems.record(new Problem(Problem.Kind.ROW_ERROR, onlyStream, () -> reason, () -> null));
  }

  @Override
  public QueryStatus status() {
    boolean stuck = lookups.areStuck();
    long backlog = backlog();
    return new QueryStatus(
        request.id(),
        request.kind(),
        stuck ? QueryStatus.State.WAITING : QueryStatus.State.RUNNING,
        request.user(),
        request.sql(),
        started,
        new QueryStatus.Counts(
            rowsIn.get() + clock.skippedRows(),
            output.rows(),
            problems.count(Problem.Kind.REJECTED),
            problems.count(Problem.Kind.ROW_ERROR),
            problems.count(Problem.Kind.LATE),
            stateBytes,
            backlog),
        clock.lowestCti(),
        stuck ? lookups.problem() : null);
  }

  @Override
  void evict(SluiceException error) {
    if (!supervisor.setAside(() -> failNow(error))) {
      failNow(error);
    }
  }

  @Override
  public void fail(SluiceException error) {
    if (EvictedException.isCauseOf(error) && supervisor.setAside(() -> failNow(error))) {
      return;
    }
    scheduler.failAfterEvents(error);
    lookups.giveUp(error);
    if (error.code() == ErrorCode.STREAM_DROPPED || error.code() == ErrorCode.LIMIT_EXCEEDED) {
      overrun.failIfStuck(error);
    }
  }

  @Override
  public void holdsWriterBack() {
    if (scheduler.canFallBehind()) {
      overrun.watch();
    }
  }

  @Override
  public boolean isOverdue() {
    return overrun.isOverdue();
  }

  @Override
  public void queueGrew() {
    memory.setQueued(scheduler.inputs().heldBytes());
    queries.makeRoomSoon();
  }

  @Override
  void dropCaches() {
    lookups.dropCaches();
  }

  @Override
  public void warn(String message) {
    sink.warn(message);
  }

  @Override
  public void notice(Problem problem) {
    problems.notice(problem);
  }

  @Override
  public boolean readersHaveRoom() {
    return supervisor.readersHaveRoom();
  }

  @Override
  public boolean isStalled() {
    return scheduler.isStalled() || overrun.isStuck();
  }

  @Override
  public boolean waitsForClient() {
    return scheduler.waitsForClient();
  }

  @Override
  public boolean canBeginAfresh() {
    Blueprint blueprint = request.blueprint();
    return blueprint.id() == Blueprint.CLIENT
        || (!blueprint.losesStateAtEnd() && supervisor.readersCanBeginAfresh());
  }

  @Override
  public void beforeReset(String reason) {
    if (request.blueprint().id() == Blueprint.CLIENT
        && circuit.inputs().stream().anyMatch(Pipeline.Input::usesTime)) {
      fail(new SluiceException(ErrorCode.SOURCE_UNAVAILABLE, reason + "; run the query again"));
    } else {
      warn(reason);
    }
  }

  @Override
  public boolean isPrompt() {
    return request.kind() == QueryStatus.Kind.CONTINUOUS || request.kind() == QueryStatus.Kind.VIEW;
  }

  @Override
  public void wake() {
    task.wake();
  }

  @Override
  public void resume() {
    task.wake();
  }

  @Override
  public void checkAlive() {
    requireRunning();
    checkState();
  }

  @Override
  public LookupTable lookupTable(String name, List<Integer> keyColumns) {
    return lookups.open(name, keyColumns);
  }

  @Override
  protected void release() {
    scheduler.close();
    clock.stop();
    lookups.close();
    task.wake();
  }

  /** Its log may have said before the cursor's time that it is silent. */
  private void askForSilence(LogCursor cursor) {
    if (circuit.hasPeers()) {
      cursor.writer().repeatSilence();
    }
  }

  private void maintainTables() {
    scheduler.add(
        () -> {
          circuit.tables().maintain();
          checkState();
        });
  }

  private static QueryScheduler.Patience patience(QueryRequest request) {
    if (request.blueprint().id() != Blueprint.CLIENT) {
      return QueryScheduler.Patience.FOR_ITS_OUTPUT;
    }
    return request
            .blueprint()
            .plan()
            .root()
            .drivingScans()
            .allMatch(
                scan ->
                    scan.stream().isSubscription()
                        || request
                            .catalog()
                            .base(scan.stream())
                            .filter(stream -> stream.binding().isHistorical())
                            .isPresent())
        ? QueryScheduler.Patience.ALWAYS
        : QueryScheduler.Patience.FOR_THE_PAST;
  }

  private static QueryProblems problemsOf(
      QueryRequest request, ResultSink sink, QuerySupervisor supervisor, Queries queries) {
    // A query on sys.errors that failed on its own errors would feed itself for ever.
    String errors = request.catalog().errors().name();
    boolean readsErrors =
        request
            .blueprint()
            .plan()
            .everyScan()
            .anyMatch(scan -> scan.stream().displayName().equals(errors));
    return new QueryProblems(
        queries.workers(),
        sink,
        supervisor::lost,
        readsErrors ? unused -> {} : problem -> queries.ingest().write(problem, request.id()));
  }

  private boolean step() {
    if (isStopped()) {
      circuit.close();
      supervisor.dropHeld();
      return false;
    }
    try {
      return compute(this::workForATurn);
    } catch (RuntimeException | Error e) {
      failFor(e, request.id(), request.sql());
    }
    return false;
  }

  private boolean workForATurn() {
    long began = System.nanoTime();
    try {
      for (int turn = 0; turn < ENTRIES_PER_TURN; turn++) {
        overrun.begin();
        if (isStopped() || !scheduler.workOnce()) {
          return false;
        }
        if (System.nanoTime() - began > TURN_NANOS) {
          break;
        }
      }
      return true;
    } finally {
      overrun.end();
    }
  }

  private void excuseLag() {
    cursors().forEach(LogCursor::excuseLag);
    supervisor.stalled();
  }

  private void countCaches() {
    memory.setCached(lookups.cachedBytes());
  }

  /** Whether one small event can keep it busy for long, however quick it has been so far. */
  private static boolean mayRunAway(Plan plan) {
    return plan.operators()
        .anyMatch(
            operator ->
                operator instanceof UnnestSpec
                    || (operator instanceof CalcSpec calc && calc.mayRunLong()));
  }

  private final class Work implements QueryScheduler.Worker {
    @Override
    public void hear(LogCursor from, Arrival arrival) {
      arrivalTime = arrival.time();
      circuit.hear(from.scan().input(), arrival);
    }

    @Override
    public boolean isCrowded() {
      return circuit.tables().isCrowded();
    }

    @Override
    public boolean isSilent(LogCursor input) {
      return circuit.isSilent(input.scan().input());
    }

    @Override
    public void process(LogCursor from, @Nullable Batch batch, long cti) {
      Receiver receiver = from.scan().input().receiver();
      if (batch != null) {
        if (arrivalTime == TimeGate.NO_CTI) {
          // The rows that a view had come in no entry.
          arrivalTime = currentTime();
        }
        rowsIn.addAndGet(batch.size());
        receiver.accept(batch);
      }
      // Even an unchanged CTI tells the operators that an update is complete.
      if (batch == null || !batch.endsMidUpdate()) {
        receiver.advance(cti);
      }
      clock.advance(from, cti);
      afterWork();
    }

    @Override
    public void finish(LogCursor from) {
      clock.advance(
          from, request.blueprint().id() == Blueprint.CLIENT ? QueryClock.ENDED : TimeGate.NO_CTI);
      from.scan().input().receiver().finish();
      afterWork();
    }

    private void onWallClock() {
      RunningQuery.this.onWallClock(currentTime());
    }

    @Override
    public void idle() {
      long deadline = circuit.deadline(supervisor.wantedCti());
      // With several inputs, an entry of one could make a CTI matter that another has skipped.
      // And a replay skips none, so it must not matter to one that may be replayed.
      if (circuit.inputs().size() == 1
          && !supervisor.passesTimeOn()
          && !(circuit.readsArrivalTimes() && request.blueprint().id() != Blueprint.CLIENT)) {
        cursors().forEach(cursor -> cursor.sleepUntil(deadline));
      }
      clock.waitFor(deadline);
      if (deadline != Operator.NO_DEADLINE) {
        for (LogCursor cursor : ofViews) {
          long wanted = clock.wantedOf(cursor);
          if (wanted != Operator.NO_DEADLINE) {
            cursor.writer().wakeAt(wanted);
          }
        }
      }
    }

    @Override
    public void afterWork() {
      if (circuit.readsArrivalTimes() && !lookups.areWaiting()) {
        circuit.moveSilentInputs();
      }
      if (!lookups.areWaiting()) {
        circuit.settle();
      }
      checkState();
      clock.waitFor(circuit.deadline(supervisor.wantedCti()));
      // The rows of a view need the number of an entry, so its supervisor tells it the time.
      if (!circuit.followsClock()) {
        clock.wakeAtWallTime(circuit.wallDeadline(), this::onWallClock);
      }
    }
  }

  private void checkState() {
    long ofCircuit = circuit.stateBytes();
    stateBytes = ofCircuit + supervisor.heldBytes();
    holdsStateOfEvents = ofCircuit > circuit.tables().copiedBytes();
    queries.checkState(stateBytes);
    memory.report(stateBytes + lookups.loadedBytes(), scheduler.inputs().heldBytes());
  }
}
