package io.sluice.gateway.session;

import io.sluice.core.spi.SluiceException;
import io.sluice.driver.protocol.Call;
import io.sluice.driver.protocol.CallContext;
import io.sluice.driver.protocol.Protocol;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.engine.api.Caller;
import io.sluice.engine.api.Engine;
import io.sluice.engine.api.ReadySelect;
import io.sluice.gateway.result.ResultBuffer;
import io.sluice.gateway.wire.Failures;
import io.sluice.gateway.wire.WireValues;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs calls on the engine, and answers without making the caller's thread wait. */
public final class CallService implements AutoCloseable {
  /** A result that is this small and ends this soon goes with the reply that opens it. */
  private static final int FEW_ROWS = 256;

  private static final int SOON_MILLIS = 5;

  private final Engine engine;
  private final Sessions sessions;
  private final StatementThreads threads;
  private final Caller caller;

  public CallService(Engine engine, Sessions sessions) {
    this(engine, sessions, new StatementThreads(), Caller.ANONYMOUS);
  }

  private CallService(Engine engine, Sessions sessions, StatementThreads threads, Caller caller) {
    this.engine = engine;
    this.sessions = sessions;
    this.threads = threads;
    this.caller = caller;
  }

  /** The same service with one user's role and connections. */
  public CallService as(Caller user) {
    return new CallService(engine, sessions.as(user), threads, user);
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
            start(statement, call, threadsFor(statement), runner -> runner.run(call.request()))
                .completeOnTimeout(new Reply.Pending(), pollMillis, TimeUnit.MILLISECONDS)
                .thenCompose(reply -> withWholeResult(reply, statement, call.serial())));
  }

  /** Runs a call on this thread, for a client that can go on without it, and so still cancel it. */
  public CompletableFuture<Reply> answerBlocking(Call call) {
    return call.request() instanceof Request.Fetch
        ? answer(call, Runnable::run)
        : onStatement(
            call,
            statement ->
                start(statement, call, Runnable::run, runner -> runner.run(call.request()))
                    .thenCompose(reply -> withWholeResult(reply, statement, call.serial())));
  }

  /**
   * Answers a call from this JVM. An append runs on the caller's thread, which is faster but cannot
   * be cancelled, and so does the start of a SELECT that is ready. So does a known write to a table
   * with no timeout, which stops soon after it is cancelled. A call waits for as long as it takes.
   */
  public CompletableFuture<Reply> answerInPlace(Call call) {
    if (call.request() instanceof Request.Fetch fetch) {
      return onStatement(
          call,
          statement ->
              fetch(statement, call.serial(), fetch, ResultBuffer.UNTIL_NEWS, Runnable::run));
    }
    return onStatement(call, statement -> startInPlace(statement, call));
  }

  /** Starts any request but a fetch as the statement's next call. The future never fails. */
  public CompletableFuture<Reply> start(ClientStatement statement, Request request) {
    return start(
        statement,
        statement.serial() + 1,
        request,
        null,
        threadsFor(statement),
        runner -> runner.run(request));
  }

  public CompletableFuture<Reply> fetch(
      ClientStatement statement,
      long serial,
      Request.Fetch fetch,
      long waitMillis,
      Executor executor) {
    return statement.result(serial).fetch(fetch, waitMillis, executor);
  }

  /** Whether a statement is waiting for its turn to write to tables. */
  public boolean isTurnWanted() {
    return threads.isTurnWanted();
  }

  @Override
  public void close() {
    threads.close();
  }

  private CompletableFuture<Reply> start(
      ClientStatement statement,
      long serial,
      Request request,
      @Nullable CallContext context,
      Executor executor,
      Function<RequestRunner, Reply> work) {
    ClientSession session = statement.session();
    return statement.runOnce(
        serial,
        computation ->
            session
                .transaction()
                .run(
                    caller,
                    this::open,
                    computation,
                    request,
                    context == null ? session.context() : context,
                    context == null ? 0 : serial,
                    own -> work.apply(new RequestRunner(own, statement, serial, context != null))),
        executor);
  }

  private CompletableFuture<Reply> startInPlace(ClientStatement statement, Call call) {
    Request request = call.request();
    if (request instanceof Request.Execute execute) {
      Engine own = statement.session().transaction().engineFor(caller, this::open);
      Optional<ReadySelect> ready =
          own.findReady(execute.sql(), WireValues.toParameters(execute.arguments()));
      if (ready.isPresent()) {
        return start(
            statement,
            call,
            Runnable::run,
            runner ->
                runner.start(execute, buffer -> ready.get().start(execute.maxRows(), buffer)));
      }
      // Waking another thread costs more than a write by key, but only then can a timeout be kept.
      if (execute.timeoutMillis() == 0 && own.isKeptWrite(execute.sql())) {
        return start(statement, call, Runnable::run, runner -> runner.run(request));
      }
    }
    return start(
        statement,
        call,
        request instanceof Request.Append ? Runnable::run : threadsFor(statement),
        runner -> runner.run(request));
  }

  private CompletableFuture<Reply> start(
      ClientStatement statement,
      Call call,
      Executor executor,
      Function<RequestRunner, Reply> work) {
    return start(statement, call.serial(), call.request(), call.context(), executor, work);
  }

  private Executor threadsFor(ClientStatement statement) {
    return threads.executor(statement.session().transaction().holdsTurn());
  }

  private Engine open(Caller user) {
    return engine.as(user, threads);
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
    ClientStatement statement;
    try {
      statement = sessions.get(call.connection()).statement(call.statement());
    } catch (SluiceException e) {
      return CompletableFuture.completedFuture(
          call.context() == null ? Failures.of(e) : new Reply.Forgotten(Failures.of(e)));
    }
    try {
      return action.apply(statement).exceptionally(Failures::of);
    } catch (RuntimeException e) {
      return CompletableFuture.completedFuture(Failures.of(e));
    }
  }
}
