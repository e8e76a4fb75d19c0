package io.sluice.gateway.session;

import com.google.common.primitives.Longs;
import io.sluice.connectors.support.Daemons;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.driver.frame.Frame;
import io.sluice.driver.frame.NamedType;
import io.sluice.driver.protocol.Call;
import io.sluice.driver.protocol.Protocol;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.engine.api.Caller;
import io.sluice.engine.api.Engine;
import io.sluice.engine.api.Outcome;
import io.sluice.engine.api.ReadySelect;
import io.sluice.engine.api.ResultSink;
import io.sluice.engine.api.StatementShape;
import io.sluice.gateway.listing.CatalogListings;
import io.sluice.gateway.result.ResultBuffer;
import io.sluice.gateway.wire.Failures;
import io.sluice.gateway.wire.WireTypes;
import io.sluice.gateway.wire.WireValues;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Runs calls on the engine, and answers without making the caller's thread wait. */
public final class CallService implements AutoCloseable {
  /** So many statements start at once, and further ones wait their turn. */
  private static final int MAX_WORKERS = 32;

  private static final int MAX_WAITING = 10_000;

  private static final long IDLE_WORKER_SECONDS = 5;

  /** A result that is this small and ends this soon goes with the reply that opens it. */
  private static final int FEW_ROWS = 256;

  private static final int SOON_MILLIS = 5;

  private final Engine engine;
  private final Sessions sessions;
  private final ThreadPoolExecutor workers;

  public CallService(Engine engine, Sessions sessions) {
    this(engine, sessions, newWorkers());
  }

  private CallService(Engine engine, Sessions sessions, ThreadPoolExecutor workers) {
    this.engine = engine;
    this.sessions = sessions;
    this.workers = workers;
  }

  /** The same service with one user's role and connections. */
  public CallService as(Caller caller) {
    return new CallService(engine.as(caller), sessions.as(caller), workers);
  }

  /**
   * Answers a call of Sluice's driver within the time that it names. The future never fails.
   *
   * @param executor builds a page that had to wait
   */
  public CompletableFuture<Reply> answer(Call call, Executor executor) {
    int pollMillis = Math.max(1, Math.min(call.pollMillis(), Protocol.POLL_MILLIS));
    if (call.request() instanceof Request.Fetch fetch) {
      return onStatement(
          call, statement -> fetch(statement, call.serial(), fetch, pollMillis, executor));
    }
    return onStatement(
        call,
        statement ->
            start(statement, call.serial(), call.request())
                .completeOnTimeout(new Reply.Pending(), pollMillis, TimeUnit.MILLISECONDS)
                .thenCompose(reply -> withWholeResult(reply, statement, call.serial())));
  }

  /**
   * Answers a call from this JVM. An append runs on the caller's thread, which is faster but cannot
   * be cancelled, and so does the start of a SELECT that is ready. A call waits for as long as it
   * takes.
   */
  public CompletableFuture<Reply> answerInPlace(Call call) {
    if (call.request() instanceof Request.Fetch fetch) {
      return onStatement(
          call,
          statement ->
              fetch(statement, call.serial(), fetch, ResultBuffer.UNTIL_NEWS, Runnable::run));
    }
    return onStatement(call, statement -> startInPlace(statement, call.serial(), call.request()));
  }

  /** Starts any request but a fetch. The future never fails. */
  public CompletableFuture<Reply> start(ClientStatement statement, long serial, Request request) {
    return start(statement, serial, request, workers);
  }

  public CompletableFuture<Reply> fetch(
      ClientStatement statement,
      long serial,
      Request.Fetch fetch,
      long waitMillis,
      Executor executor) {
    return statement.result(serial).fetch(fetch, waitMillis, executor);
  }

  @Override
  public void close() {
    workers.shutdown();
  }

  private CompletableFuture<Reply> start(
      ClientStatement statement, long serial, Request request, Executor executor) {
    return statement.runOnce(serial, () -> run(statement, serial, request), executor);
  }

  private CompletableFuture<Reply> startInPlace(
      ClientStatement statement, long serial, Request request) {
    if (request instanceof Request.Execute execute) {
      Optional<ReadySelect> ready =
          engine.findReady(execute.sql(), WireValues.toParameters(execute.arguments()));
      if (ready.isPresent()) {
        return statement.runOnce(
            serial,
            () ->
                execute(
                    statement,
                    serial,
                    execute,
                    buffer -> ready.get().start(execute.maxRows(), buffer)),
            Runnable::run);
      }
    }
    return start(
        statement, serial, request, request instanceof Request.Append ? Runnable::run : workers);
  }

  /** Saves the round trip of a fetch. */
  private static CompletableFuture<Reply> withWholeResult(
      Reply reply, ClientStatement statement, long serial) {
    return reply instanceof Reply.Opened opened && !opened.continuous()
        ? statement
            .result(serial)
            .whole(FEW_ROWS, SOON_MILLIS)
            .thenApply(page -> page.map(opened::with).orElse(opened))
        : CompletableFuture.completedFuture(reply);
  }

  private CompletableFuture<Reply> onStatement(
      Call call, Function<ClientStatement, CompletableFuture<Reply>> action) {
    try {
      return action
          .apply(sessions.get(call.connection()).statement(call.statement()))
          .exceptionally(Failures::of);
    } catch (RuntimeException e) {
      return CompletableFuture.completedFuture(Failures.of(e));
    }
  }

  private Reply run(ClientStatement statement, long serial, Request request) {
    if (request instanceof Request.Append append) {
      engine.append(
          append.stream(),
          WireTypes.toEngine(append.columns()),
          WireValues.toRows(append.frame(), append.columns()));
      return counted(statement, append.frame().size());
    }
    if (request instanceof Request.Execute execute) {
      return execute(
          statement,
          serial,
          execute,
          buffer ->
              engine.execute(
                  execute.sql(),
                  WireValues.toParameters(execute.arguments()),
                  execute.maxRows(),
                  buffer));
    }
    if (request instanceof Request.Subscribe subscribe) {
      ResultBuffer buffer = statement.newResult(serial);
      return open(statement, buffer, engine.subscribe(subscribe.sql(), buffer));
    }
    if (request instanceof Request.ExecuteBatch batch) {
      return counted(
          statement,
          engine.executeBatch(
              batch.sql(), batch.argumentLists().stream().map(WireValues::toParameters).toList()));
    }
    if (request instanceof Request.ListCatalog list) {
      Frame rows = new CatalogListings(engine, type -> type).list(list);
      return new Reply.Page(
          list.listing().columns(), List.of(rows), false, List.of(), 0, true, null);
    }
    if (request instanceof Request.Describe describe) {
      StatementShape shape = engine.describe(describe.sql());
      return new Reply.Shape(
          shape.parameters().stream().map(WireTypes::toWire).toList(),
          WireTypes.toWire(shape.columns()),
          WireTypes.tables(shape.origins()));
    }
    return new Reply.Shape(
        List.of(),
        WireTypes.toWire(engine.appendColumns(((Request.DescribeAppend) request).stream())),
        List.of());
  }

  private static Reply execute(
      ClientStatement statement,
      long serial,
      Request.Execute execute,
      Function<ResultSink, Outcome> starting) {
    long startedAt = System.nanoTime();
    ResultBuffer buffer = statement.newResult(serial);
    Outcome outcome = starting.apply(buffer);
    if (outcome instanceof Outcome.UpdateCount update) {
      return new Reply.Counts(counted(statement, update.count()).counts(), update.warnings());
    }
    Reply opened = open(statement, buffer, (Outcome.Result) outcome);
    if (execute.timeoutMillis() > 0) {
      long spent = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startedAt);
      buffer.finishAfter(
          execute.timeoutMillis() - spent, Reply.Failure.timeout(execute.timeoutMillis()));
    }
    return opened;
  }

  private static Reply open(ClientStatement statement, ResultBuffer buffer, Outcome.Result result) {
    List<NamedType> columns = WireTypes.toWire(result.columns());
    buffer.attach(columns, result.query());
    if (result.continuous()) {
      statement.session().maxStreamMillis().ifPresent(millis -> buffer.finishAfter(millis, null));
    }
    return new Reply.Opened(columns, result.continuous(), WireTypes.tables(result.origins()));
  }

  private static Reply.Counts counted(ClientStatement statement, long... counts) {
    if (counts.length > 0 && Longs.max(counts) > 0) {
      statement.session().noteWrite();
    }
    return new Reply.Counts(Longs.asList(counts));
  }

  private static ThreadPoolExecutor newWorkers() {
    ThreadPoolExecutor workers =
        new ThreadPoolExecutor(
            MAX_WORKERS,
            MAX_WORKERS,
            IDLE_WORKER_SECONDS,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(MAX_WAITING),
            task -> Daemons.newThread("statement", task),
            (task, pool) -> {
              throw refusal(pool);
            });
    workers.allowCoreThreadTimeOut(true);
    return workers;
  }

  private static SluiceException refusal(ThreadPoolExecutor pool) {
    return pool.isShutdown()
        ? new SluiceException(ErrorCode.CONNECTION_LOST, "The gateway is stopping")
        : new SluiceException(
            ErrorCode.LIMIT_EXCEEDED,
            MAX_WAITING + " statements are waiting to start. Try again later");
  }
}
