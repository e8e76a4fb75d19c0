package io.sluice.gateway.query;

import io.sluice.core.batch.Batch;
import io.sluice.core.operator.LookupTable;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.TimeGate;
import io.sluice.gateway.catalog.Catalog;
import io.sluice.gateway.circuit.Blueprint;
import io.sluice.gateway.circuit.Circuit;
import io.sluice.gateway.engine.api.QueryHandle;
import io.sluice.gateway.engine.api.QueryStatus;
import io.sluice.gateway.engine.api.ResultSink;
import io.sluice.gateway.history.Cursor;
import io.sluice.gateway.history.EventLog;
import io.sluice.gateway.history.Place;
import io.sluice.gateway.ingest.ArrivalReader;
import io.sluice.gateway.ingest.Follower;
import io.sluice.gateway.ingest.History;
import io.sluice.gateway.ingest.Reader;
import io.sluice.gateway.ingest.Subscription;
import io.sluice.gateway.ingest.Tap;
import io.sluice.gateway.problem.Problem;
import io.sluice.gateway.work.SerialTask;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.plan.Pipeline;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One continuous query while it runs. Its operators are called only from the steps of its one task,
 * which works through what feeds and views have put in its mailbox, and through the logs that it
 * follows.
 */
public final class RunningQuery implements Reader, Follower, QueryHandle, ListedQuery {
  private static final Logger LOG = LoggerFactory.getLogger(RunningQuery.class);

  /** How many deliveries a query works through before other queries get a turn. */
  private static final int DELIVERIES_PER_TURN = 16;

  /** Only {@code sys.errors}, which cannot wait, or a stalled lookup builds up so much. */
  private static final long LARGEST_BACKLOG =
      Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 8);

  private final QueryRequest request;
  private final Queries queries;
  private final ResultSink sink;
  private final Steward steward;
  private final QueryProblems problems;
  private final SerialTask task;
  private final List<Tap> taps = new CopyOnWriteArrayList<>();
  private final List<Views.Watch> watches = new CopyOnWriteArrayList<>();
  private final Mailbox mailbox = new Mailbox(this::resumeInputs);
  private final Followings followings;
  private final AtomicBoolean closed = new AtomicBoolean();
  private final long started = System.currentTimeMillis();
  private final AtomicLong rowsIn = new AtomicLong();
  private final AtomicLong rowsWaiting = new AtomicLong();
  private final QueryOutput output;
  private final Circuit circuit;
  private final QueryClock clock;
  private final QueryLookups lookups;
  private final @Nullable String onlyStream;

  /** Whether all its inputs are files, which can wait for the reader for ever. */
  private final boolean waitsForReader;

  private volatile long stateBytes;
  private volatile boolean stalled;

  // Of the task.
  private boolean begun;
  private boolean mailboxFirst;
  private BooleanSupplier giveMorePast = () -> false;
  private boolean hasPast;
  private @Nullable SluiceException doom;
  private long doomedAfter;

  RunningQuery(QueryRequest request, ResultSink sink, Steward steward, Queries queries) {
    this.request = request;
    this.queries = queries;
    this.sink = sink;
    this.steward = steward;
    this.task = queries.workers().serial(this::step);
    this.followings = new Followings(queries.ingest().logs().sequence(), task::wake, !isClients());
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
    this.clock =
        new QueryClock(
            taps,
            queries.workers(),
            queries.stallWarningMillis(),
            work -> enqueue(work, 0),
            sink::warn);
    List<StreamSchema> inputs =
        circuit.leaves().stream().map(leaf -> leaf.input().scan().stream()).toList();
    List<String> names = inputs.stream().map(StreamSchema::displayName).distinct().toList();
    this.onlyStream = names.size() == 1 ? names.get(0) : null;
    this.waitsForReader =
        isClients()
            && inputs.stream()
                .allMatch(
                    input ->
                        request
                            .catalog()
                            .base(input)
                            .filter(stream -> stream.binding().isHistorical())
                            .isPresent());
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
  public void follow(Pipeline.Input input, History history, Cursor cursor) {
    ArrivalReader reader =
        new ArrivalReader(
            request.streamOf(input), input.scan(), input.usesTime(), this::report, this::warn);
    history.follow(this);
    attach(followings.add(input, history, cursor, reader, this));
  }

  public void begin() {
    enqueue(
        () -> {
          begun = true;
          circuit.start();
          afterWork();
        },
        0);
  }

  /** Where it is in each log that it follows. */
  public List<Place> places() {
    return followings.places();
  }

  /** Cursors at its places. Called on its task. */
  public List<Cursor> copyCursors() {
    return followings.copyCursors();
  }

  public List<History> histories() {
    return followings.histories();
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
    // In the order in which events move, so that none is missed on its way.
    long backlog =
        rowsWaiting.get() + followings.lag() + (lookups.areWaiting() ? 1 : 0) + steward.unwritten();
    return new QueryStatus(
        id(),
        request.kind(),
        stuck ? QueryStatus.State.WAITING : QueryStatus.State.RUNNING,
        request.user(),
        request.sql(),
        started,
        new QueryStatus.Counts(
            rowsIn.get(),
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
  public void deliver(Subscription from, @Nullable Batch batch, long cti, long bytes) {
    post(from.input(), batch, bytes, () -> process(from, batch, cti));
  }

  @Override
  public void end(Subscription from) {
    enqueue(() -> finish(from), 0);
  }

  @Override
  public void fail(SluiceException error) {
    long cut = queries.ingest().logs().sequence().settled();
    enqueue(
        () -> {
          if (followings.isEmpty()) {
            failNow(error);
          } else if (doom == null) {
            doom = error;
            doomedAfter = cut;
          }
        },
        0);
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
    return mailbox.hasRoom();
  }

  @Override
  public boolean keepsUp(EventLog log) {
    return stalled || followings.keepUp(log, request.kind() != QueryStatus.Kind.STANDING);
  }

  @Override
  public void awaitRoom() {
    mailbox.awaitRoom();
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

  void attach(Tap tap) {
    taps.add(tap);
    if (closed.get()) {
      tap.close();
    }
    // Events may have come, and room been made, before this tap was there to be told.
    tap.resume();
    if (tap instanceof Subscription) {
      enqueue(this::afterWork, 0);
    }
  }

  void attach(Views.Watch watch) {
    watches.add(watch);
    if (closed.get()) {
      watch.close();
    }
    watch.resume();
  }

  /** Takes the changes of a view. An empty batch only ends an update. */
  void deliver(Pipeline.Input input, Batch batch) {
    post(input, batch, batch.rows().estimateBytes(), () -> change(input, batch));
  }

  /** Takes the rows that a view has, at the pace of the reader. */
  void deliverPast(Pipeline.Input input, Iterator<Batch> batches) {
    enqueue(
        () -> {
          hasPast = batches.hasNext();
          giveMorePast =
              () -> {
                change(input, batches.next());
                return batches.hasNext();
              };
        },
        0);
  }

  private boolean isClients() {
    return request.blueprint().id() == Blueprint.CLIENT;
  }

  /** Releases everything; true for the one call that does. */
  private boolean stop() {
    if (!closed.compareAndSet(false, true)) {
      return false;
    }
    mailbox.close();
    clock.stop();
    lookups.close();
    taps.forEach(Tap::close);
    watches.forEach(Views.Watch::close);
    problems.flush();
    queries.remove(this);
    return true;
  }

  private void resumeInputs() {
    taps.forEach(Tap::resume);
    watches.forEach(Views.Watch::resume);
  }

  private void post(Pipeline.Input input, @Nullable Batch batch, long bytes, Runnable work) {
    if (mailbox.backlogBytes() >= LARGEST_BACKLOG) {
      queries
          .workers()
          .cleanUp(
              () ->
                  failNow(
                      new SluiceException(
                          ErrorCode.LIMIT_EXCEEDED,
                          "The query cannot keep up with " + input.scan().stream().displayName())));
      return;
    }
    int rows = batch == null ? 0 : batch.size();
    rowsWaiting.addAndGet(rows);
    enqueue(
        () -> {
          rowsWaiting.addAndGet(-rows);
          work.run();
        },
        bytes);
  }

  private void enqueue(Runnable work, long bytes) {
    mailbox.add(work, bytes);
    task.wake();
  }

  private boolean step() {
    try {
      for (int turn = 0; turn < DELIVERIES_PER_TURN; turn++) {
        if (closed.get() || !workOnce()) {
          return false;
        }
      }
      return true;
    } catch (SluiceException e) {
      failNow(e);
    } catch (OutOfMemoryError e) {
      failNow(
          new SluiceException(
              ErrorCode.LIMIT_EXCEEDED, "The gateway ran out of memory in this query", e));
    } catch (RuntimeException | Error e) {
      LOG.error("Query {} failed: {}", id(), request.sql(), e);
      failNow(
          new SluiceException(
              ErrorCode.INTERNAL_ERROR, "The query failed on a fault in Sluice: " + e, e));
    }
    return false;
  }

  /** Says whether there was anything to do. */
  private boolean workOnce() {
    if (lookups.areWaiting()) {
      Runnable answer = lookups.nextAnswer();
      setStalled(answer == null && lookups.areSlow() && !waitsForReader);
      if (answer != null) {
        answer.run();
        afterWork();
      }
      return answer != null;
    }
    if (hasPast) {
      boolean crowded = sink.isCrowded();
      setStalled(crowded);
      hasPast = crowded || giveMorePast.getAsBoolean();
      return !crowded;
    }
    if (followings.isEmpty() || !begun) {
      return workMailbox();
    }
    mailboxFirst = !mailboxFirst;
    return mailboxFirst ? workMailbox() || workLogs() : workLogs() || workMailbox();
  }

  private boolean workMailbox() {
    Runnable work = waitsForReader && sink.isCrowded() ? null : mailbox.poll();
    if (work != null) {
      work.run();
    }
    return work != null;
  }

  private boolean workLogs() {
    boolean hasEntry = followings.look();
    steward.reached(followings.worked(), followings.complete());
    // A client that falls behind the present is failed by its result buffer instead.
    boolean held =
        steward.isPaused() || (sink.isCrowded() && (!isClients() || followings.isReplaying()));
    if (doom != null && (held || followings.complete() >= doomedAfter)) {
      throw doom;
    }
    setStalled(held && (isClients() || steward.isPaused() || steward.isWaiting()));
    if (hasEntry && !held) {
      followings.work(this::process, this::finish);
    } else if (!held) {
      clock.waitFor(circuit.deadline());
    }
    return hasEntry && !held;
  }

  /** A query that waits for something outside does not hold its streams back. */
  private void setStalled(boolean isStalled) {
    if (stalled != isStalled) {
      stalled = isStalled;
      followings.excuseLag();
      mailbox.setStalled(isStalled);
      resumeInputs();
    }
  }

  private void process(Tap from, @Nullable Batch batch, long cti) {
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

  private void change(Pipeline.Input view, Batch batch) {
    if (batch.size() > 0) {
      rowsIn.addAndGet(batch.size());
      view.receiver().accept(batch);
    }
    if (!batch.endsMidUpdate()) {
      view.receiver().advance(TimeGate.NO_CTI);
    }
    afterWork();
  }

  private void finish(Tap from) {
    clock.advance(from, isClients() ? QueryClock.ENDED : TimeGate.NO_CTI);
    from.input().receiver().finish();
    afterWork();
  }

  private void onWallClock() {
    circuit.onWallClock(System.currentTimeMillis());
    afterWork();
  }

  private void afterWork() {
    if (!lookups.areWaiting()) {
      circuit.settle();
    }
    checkState();
    clock.waitFor(circuit.deadline());
    clock.wakeAtWallTime(circuit.wallDeadline(), this::onWallClock);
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
