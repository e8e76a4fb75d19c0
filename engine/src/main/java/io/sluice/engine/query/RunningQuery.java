package io.sluice.engine.query;

import com.google.common.collect.Iterators;
import io.sluice.connectors.intake.Problem;
import io.sluice.core.batch.Batch;
import io.sluice.core.operator.LookupTable;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.TimeGate;
import io.sluice.engine.api.QueryHandle;
import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.api.ResultSink;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.circuit.Blueprint;
import io.sluice.engine.circuit.Circuit;
import io.sluice.engine.ingest.ArrivalReader;
import io.sluice.engine.ingest.FeedSubscription;
import io.sluice.engine.ingest.Follower;
import io.sluice.engine.ingest.History;
import io.sluice.engine.ingest.Reader;
import io.sluice.engine.ingest.Tap;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.LogCursor;
import io.sluice.engine.journal.LogPosition;
import io.sluice.engine.scheduler.SerialTask;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.plan.Pipeline;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One continuous query while it runs. Its operators are called only from the steps of its one task.
 */
public final class RunningQuery implements Reader, Follower, QueryHandle, ListedQuery {

  /** How many deliveries a query works through before other queries get a turn. */
  private static final int DELIVERIES_PER_TURN = 16;

  private final QueryRequest request;
  private final Queries queries;
  private final ResultSink sink;
  private final QuerySupervisor steward;
  private final QueryProblems problems;
  private final SerialTask task;
  private final Agenda agenda;
  private final AtomicBoolean closed = new AtomicBoolean();
  private final long started = System.currentTimeMillis();
  private final AtomicLong rowsIn = new AtomicLong();

  private final QueryOutput output;
  private final Circuit circuit;
  private final QueryClock clock;
  private final QueryLookups lookups;
  private final @Nullable String onlyStream;

  private final Work work = new Work();
  private volatile long stateBytes;

  RunningQuery(QueryRequest request, ResultSink sink, QuerySupervisor steward, Queries queries) {
    this.request = request;
    this.queries = queries;
    this.sink = sink;
    this.steward = steward;
    this.task = queries.workers().serial(this::step);
    this.lookups =
        new QueryLookups(
            request.catalog(),
            queries.workers(),
            queries.stallWarningMillis(),
            task::wake,
            sink::warn);
    this.output = new QueryOutput(sink, this::stop);
    try {
      this.circuit = new Circuit(request.blueprint(), new Host(), output);
    } catch (RuntimeException e) {
      lookups.close();
      throw e;
    }
    List<StreamSchema> inputs =
        circuit.leaves().stream().map(leaf -> leaf.input().scan().stream()).toList();
    List<String> names = inputs.stream().map(StreamSchema::displayName).distinct().toList();
    this.onlyStream = names.size() == 1 ? names.get(0) : null;
    this.agenda =
        new Agenda(
            sink,
            steward,
            lookups,
            queries.ingest().logs().sequence(),
            patience(request, inputs),
            work,
            task::wake);
    this.clock =
        new QueryClock(
            agenda.taps(),
            queries.workers(),
            queries.stallWarningMillis(),
            agenda::add,
            sink::warn);
    // A query on sys.errors that failed on its own errors would feed itself for ever.
    boolean readsErrors = names.contains(request.catalog().errors().name());
    this.problems =
        new QueryProblems(
            queries.workers(),
            sink,
            steward::lost,
            readsErrors ? unused -> {} : problem -> queries.ingest().write(problem, id()));
  }

  public QueryRequest request() {
    return request;
  }

  /** To be used before {@link #begin}, and from then on only on the query's task. */
  public Circuit circuit() {
    return circuit;
  }

  /** Feeds an input from a log. Called before {@link #begin}. */
  public void follow(Pipeline.Input input, History history, LogCursor cursor) {
    ArrivalReader reader =
        new ArrivalReader(
            request.streamOf(input), input.scan(), input.usesTime(), this::report, this::warn);
    history.follow(this);
    agenda.attach(agenda.followings().add(input, history, cursor, reader, this));
  }

  public void begin() {
    agenda.begin(
        () -> {
          circuit.start();
          work.afterWork();
        });
  }

  /** Where it is in each log that it follows. */
  public List<LogPosition> places() {
    return agenda.followings().places();
  }

  /** Cursors at its places. Called on its task. */
  public List<LogCursor> copyCursors() {
    return agenda.followings().copyCursors();
  }

  public List<History> histories() {
    return agenda.followings().histories();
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
    long backlog = agenda.backlog();
    return new QueryStatus(
        id(),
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
  public String id() {
    return request.id();
  }

  @Override
  public void deliver(FeedSubscription from, @Nullable Batch batch, long cti, long bytes) {
    post(from.input(), batch, bytes, () -> work.process(from, batch, cti));
  }

  @Override
  public void end(FeedSubscription from) {
    agenda.add(() -> work.finish(from));
  }

  @Override
  public void fail(SluiceException error) {
    agenda.failAfterEvents(error);
    lookups.giveUp(error);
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
  public void report(Problem problem) {
    problems.report(problem);
  }

  @Override
  public boolean hasRoom() {
    return agenda.hasRoom();
  }

  @Override
  public boolean keepsUp(Journal log) {
    return agenda.keepsUp(log, request.kind() != QueryStatus.Kind.STANDING);
  }

  @Override
  public void awaitRoom() {
    agenda.awaitRoom();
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
  public void close() {
    stop();
  }

  @Override
  public ResultSink sink() {
    return sink;
  }

  @Override
  public void failNow(SluiceException error) {
    if (stop()) {
      sink.fail(error);
    }
  }

  void attach(FeedSubscription subscription) {
    agenda.attach(subscription);
    agenda.add(work::afterWork);
  }

  void attach(Views.Watch watch) {
    agenda.attach(watch);
  }

  /** Takes the changes of a view. An empty batch only ends an update. */
  void deliver(Pipeline.Input input, Batch batch) {
    post(input, batch, batch.rows().estimateBytes(), () -> work.change(input, batch));
  }

  /** Takes the rows that a view has, at the pace of the reader. */
  void deliverPast(Pipeline.Input input, Iterator<Batch> batches) {
    agenda.addPast(Iterators.transform(batches, batch -> () -> work.change(input, batch)));
  }

  private static Agenda.Patience patience(QueryRequest request, List<StreamSchema> inputs) {
    if (request.blueprint().id() != Blueprint.CLIENT) {
      return Agenda.Patience.FOR_ITS_OUTLET;
    }
    return inputs.stream()
            .allMatch(
                input ->
                    request
                        .catalog()
                        .base(input)
                        .filter(stream -> stream.binding().isHistorical())
                        .isPresent())
        ? Agenda.Patience.ALWAYS
        : Agenda.Patience.FOR_THE_PAST;
  }

  /** Releases everything; true for the one call that does. */
  private boolean stop() {
    if (!closed.compareAndSet(false, true)) {
      return false;
    }
    agenda.close();
    clock.stop();
    lookups.close();
    problems.flush();
    queries.remove(this);
    return true;
  }

  private void post(Pipeline.Input input, @Nullable Batch batch, long bytes, Runnable action) {
    if (!agenda.offer(action, batch == null ? 0 : batch.size(), bytes)) {
      queries
          .workers()
          .cleanUp(
              () ->
                  failNow(
                      new SluiceException(
                          ErrorCode.LIMIT_EXCEEDED,
                          "The query cannot keep up with " + input.scan().stream().displayName())));
    }
  }

  private boolean step() {
    try {
      for (int turn = 0; turn < DELIVERIES_PER_TURN; turn++) {
        if (closed.get() || !agenda.workOnce()) {
          return false;
        }
      }
      return true;
    } catch (RuntimeException | Error e) {
      failNow(QueryFailures.of(e, id(), request.sql()));
    }
    return false;
  }

  private final class Work implements Agenda.Worker {
    @Override
    public void process(Tap from, @Nullable Batch batch, long cti) {
      Receiver receiver = from.input().receiver();
      if (batch != null) {
        rowsIn.addAndGet(batch.size());
        receiver.accept(batch);
      }
      // Even an unchanged CTI tells the operators that an update is complete.
      receiver.advance(cti);
      clock.advance(from, cti);
      afterWork();
    }

    void change(Pipeline.Input view, Batch batch) {
      if (batch.size() > 0) {
        rowsIn.addAndGet(batch.size());
        view.receiver().accept(batch);
      }
      if (!batch.endsMidUpdate()) {
        view.receiver().advance(TimeGate.NO_CTI);
      }
      afterWork();
    }

    @Override
    public void finish(Tap from) {
      clock.advance(
          from, request.blueprint().id() == Blueprint.CLIENT ? QueryClock.ENDED : TimeGate.NO_CTI);
      from.input().receiver().finish();
      afterWork();
    }

    private void onWallClock() {
      circuit.onWallClock(System.currentTimeMillis());
      afterWork();
    }

    @Override
    public void idle() {
      clock.waitFor(circuit.deadline());
    }

    @Override
    public void afterWork() {
      if (!lookups.areWaiting()) {
        circuit.settle();
      }
      checkState();
      clock.waitFor(circuit.deadline());
      clock.wakeAtWallTime(circuit.wallDeadline(), this::onWallClock);
    }
  }

  private void checkState() {
    stateBytes = circuit.stateBytes() + steward.heldBytes();
    queries.checkState(stateBytes);
    queries.reportState(this, stateBytes);
  }

  private final class Host implements OperatorContext {
    @Override
    public void rowError(String reason, Supplier<String> row) {
      problems.report(new Problem(Problem.Kind.ROW_ERROR, onlyStream, () -> reason, row));
    }

    @Override
    public void checkAlive() {
      if (closed.get()) {
        throw new SluiceException(ErrorCode.QUERY_CANCELLED, "The query was stopped");
      }
      checkState();
    }

    @Override
    public LookupTable lookupTable(String name, List<Integer> keyColumns) {
      return lookups.open(name, keyColumns);
    }

    @Override
    public long maxWindowsPerEvent() {
      return queries.maxWindowsPerEvent();
    }

    @Override
    public long maxPartialMatches() {
      return queries.maxPartialMatches();
    }
  }
}
