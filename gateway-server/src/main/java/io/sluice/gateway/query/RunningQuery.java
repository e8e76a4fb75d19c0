package io.sluice.gateway.query;

import io.sluice.core.batch.Batch;
import io.sluice.core.operator.LookupTable;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.gateway.catalog.BaseStream;
import io.sluice.gateway.engine.api.QueryHandle;
import io.sluice.gateway.engine.api.QueryStatus;
import io.sluice.gateway.engine.api.ResultSink;
import io.sluice.gateway.ingest.Reader;
import io.sluice.gateway.ingest.Subscription;
import io.sluice.gateway.problem.Problem;
import io.sluice.gateway.work.SerialTask;
import io.sluice.planner.plan.Pipeline;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One query while it runs. Its operators are called only from the steps of its one task. */
final class RunningQuery implements Reader, QueryHandle, ListedQuery {
  private static final Logger LOG = LoggerFactory.getLogger(RunningQuery.class);

  /** How many deliveries a query works through before other queries get a turn. */
  private static final int DELIVERIES_PER_TURN = 16;

  /** Only {@code sys.errors}, which cannot wait, or a stalled lookup builds up so much. */
  private static final long LARGEST_BACKLOG = 256 << 20;

  private final String id;
  private final QueryRequest request;
  private final Queries queries;
  private final ResultSink sink;
  private final QueryProblems problems;
  private final SerialTask task;
  private final List<Subscription> subscriptions = new CopyOnWriteArrayList<>();
  private final Mailbox mailbox = new Mailbox(() -> subscriptions.forEach(Subscription::resume));
  private final AtomicBoolean closed = new AtomicBoolean();

  private final long started = System.currentTimeMillis();
  private final AtomicLong rowsIn = new AtomicLong();
  private final AtomicLong rowsOut = new AtomicLong();
  private final Pipeline pipeline;
  private final QueryClock clock;
  private final QueryLookups lookups;
  private final List<String> streamNames;
  private final boolean waitsForReader;
  private volatile long stateBytes;

  RunningQuery(String id, QueryRequest request, ResultSink sink, Queries queries) {
    this.id = id;
    this.request = request;
    this.queries = queries;
    this.sink = sink;
    this.task = queries.workers().serial(this::step);
    this.lookups =
        new QueryLookups(
            request.catalog(),
            queries.workers(),
            queries.stallWarningMillis(),
            task::wake,
            sink::warn);
    try {
      this.pipeline = new Pipeline(request.root(), new Host(), new Output());
    } catch (RuntimeException e) {
      lookups.close();
      throw e;
    }
    this.clock =
        new QueryClock(
            subscriptions,
            queries.workers(),
            queries.stallWarningMillis(),
            work -> enqueue(work, 0),
            sink::warn);
    List<BaseStream> streams =
        pipeline.inputs().stream().map(request::streamOf).distinct().toList();
    this.streamNames = streams.stream().map(BaseStream::name).toList();
    this.waitsForReader = streams.stream().allMatch(stream -> stream.binding().isHistorical());
    // A query on sys.errors that failed on its own errors would feed itself for ever.
    boolean readsErrors = streams.contains(request.catalog().errors());
    this.problems =
        new QueryProblems(
            queries.workers(),
            sink,
            readsErrors ? unused -> {} : problem -> queries.ingest().write(problem, id));
  }

  /** Subscribes to the streams, and returns once no later event can be missed. */
  void start() {
    mailbox.add(pipeline::start, 0);
    task.wake();
    pipeline.inputs().stream()
        .collect(Collectors.groupingBy(request::streamOf, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (stream, inputs) ->
                queries.ingest().live(stream).subscribe(stream, this, inputs, this::attach));
  }

  QueryRequest request() {
    return request;
  }

  @Override
  public QueryStatus status() {
    return new QueryStatus(
        id,
        QueryStatus.Kind.CONTINUOUS,
        QueryStatus.State.RUNNING,
        request.caller().name(),
        request.sql(),
        started,
        new QueryStatus.Counts(
            rowsIn.get(),
            rowsOut.get(),
            problems.count(Problem.Kind.REJECTED),
            problems.count(Problem.Kind.ROW_ERROR),
            problems.count(Problem.Kind.LATE),
            stateBytes,
            0),
        null,
        null);
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public void deliver(Subscription from, @Nullable Batch batch, long cti, long bytes) {
    if (mailbox.backlogBytes() < LARGEST_BACKLOG) {
      enqueue(() -> process(from, batch, cti), bytes);
    } else {
      queries
          .workers()
          .cleanUp(
              () ->
                  failNow(
                      new SluiceException(
                          ErrorCode.LIMIT_EXCEEDED,
                          "The query cannot keep up with " + from.stream().name())));
    }
  }

  @Override
  public void end(Subscription from) {
    enqueue(
        () -> {
          clock.advance(from, QueryClock.ENDED);
          from.input().receiver().finish();
          afterWork();
        },
        0);
  }

  @Override
  public void fail(SluiceException error) {
    enqueue(() -> failNow(error), 0);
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
  public void awaitRoom() {
    mailbox.awaitRoom();
  }

  @Override
  public void resume() {
    if (waitsForReader) {
      task.wake();
    }
  }

  @Override
  public void close() {
    stop();
  }

  @Override
  public void failNow(SluiceException error) {
    if (stop()) {
      sink.fail(error);
    }
  }

  /** Releases everything; true for the one call that does. */
  private boolean stop() {
    if (!closed.compareAndSet(false, true)) {
      return false;
    }
    mailbox.close();
    clock.stop();
    lookups.close();
    subscriptions.forEach(Subscription::close);
    problems.flush();
    queries.remove(this);
    return true;
  }

  private void attach(Subscription subscription) {
    subscriptions.add(subscription);
    if (closed.get()) {
      subscription.close();
    }
    // Events may have come, and room been made, before this subscription was there to be told.
    subscription.resume();
    enqueue(this::afterWork, 0);
  }

  private void enqueue(Runnable work, long bytes) {
    mailbox.add(work, bytes);
    task.wake();
  }

  private boolean step() {
    try {
      for (int turn = 0; turn < DELIVERIES_PER_TURN; turn++) {
        Runnable work = nextWork();
        if (work == null) {
          return false;
        }
        work.run();
      }
      return true;
    } catch (SluiceException e) {
      failNow(e);
    } catch (OutOfMemoryError e) {
      failNow(
          new SluiceException(
              ErrorCode.LIMIT_EXCEEDED, "The gateway ran out of memory in this query", e));
    } catch (RuntimeException | Error e) {
      LOG.error("Query {} failed: {}", id, request.sql(), e);
      failNow(
          new SluiceException(
              ErrorCode.INTERNAL_ERROR, "The query failed on a fault in Sluice: " + e, e));
    }
    return false;
  }

  private @Nullable Runnable nextWork() {
    if (lookups.areWaiting()) {
      Runnable answer = lookups.nextAnswer();
      mailbox.setStalled(answer == null && lookups.areSlow() && !waitsForReader);
      return answer == null
          ? null
          : () -> {
            answer.run();
            afterWork();
          };
    }
    return waitsForReader && sink.isCrowded() ? null : mailbox.poll();
  }

  private void onWallClock() {
    pipeline.onWallClock(System.currentTimeMillis());
    afterWork();
  }

  private void afterWork() {
    checkState();
    clock.waitFor(pipeline.deadline());
    clock.wakeAtWallTime(pipeline.wallDeadline(), this::onWallClock);
  }

  private void process(Subscription from, @Nullable Batch batch, long cti) {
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

  private void checkState() {
    stateBytes = pipeline.stateBytes();
    queries.checkState(stateBytes);
  }

  private final class Host implements OperatorContext {
    @Override
    public void rowError(String reason, Supplier<String> row) {
      problems.report(
          new Problem(
              Problem.Kind.ROW_ERROR,
              streamNames.size() == 1 ? streamNames.get(0) : null,
              () -> reason,
              row));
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

  private final class Output implements Receiver {
    private @Nullable Batch unfinished;

    @Override
    public void accept(Batch batch) {
      unfinished = batch.endsMidUpdate() ? batch : null;
      sink.rows(batch);
      rowsOut.addAndGet(batch.size());
    }

    @Override
    public void advance(long cti) {
      // An empty batch tells a listener that the rest of the update was filtered away.
      if (unfinished != null) {
        accept(unfinished.select(new int[0], 0).withEndsMidUpdate(false));
      }
    }

    @Override
    public void finish() {
      if (stop()) {
        sink.end();
      }
    }
  }
}
