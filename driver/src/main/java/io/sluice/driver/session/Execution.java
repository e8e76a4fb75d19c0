package io.sluice.driver.session;

import static java.util.Objects.requireNonNull;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.protocol.CallContext;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.driver.protocol.ResumePoint;
import io.sluice.driver.protocol.Wait;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One call and the result that it may open. One thread runs it, and any thread may stop it. */
public final class Execution {
  private static final long RECONNECT_PAUSE_MILLIS = 50;
  private static final Reply.Failure NOT_BACK =
      new Reply.Failure(
          SqlState.CONNECTION_LOST,
          "The gateway has lost this connection, and took no new one within retryTimeout");

  private final Session session;
  private final Wait wait;

  /** Absent before the start, and once it is returned or closed. */
  private final AtomicReference<@Nullable BorrowedStatement> statement = new AtomicReference<>();

  private @Nullable ResumableQuery resumable;

  Execution(Session session, Wait wait) {
    this.session = session;
    this.wait = wait;
  }

  /**
   * Makes the call. Unless that opens a result, the execution is over afterwards.
   *
   * @param timeoutMillis 0 for no limit
   */
  public Reply start(Request request, long timeoutMillis) throws SQLException {
    Verb verb = Verb.of(request);
    if (verb == Verb.ACKNOWLEDGE) {
      session.outliveGateway();
    }
    try {
      return TransactionBoundary.around(session, verb, () -> run(request, timeoutMillis));
    } catch (SQLException e) {
      release();
      throw e;
    }
  }

  private Reply run(Request request, long timeoutMillis) throws SQLException {
    long startedAt = System.nanoTime();
    Future<?> timer =
        timeoutMillis == 0
            ? null
            : wait.abortAfter(timeoutMillis, Reply.Failure.timeout(timeoutMillis));
    Reply reply;
    try {
      reply = call(request);
    } finally {
      if (timer != null) {
        timer.cancel(false);
      }
    }
    if (reply instanceof Reply.Failure failure) {
      SQLException exception = failure.toException();
      if (!SqlState.isConnectionFailure(exception)) {
        finish();
      }
      wait.check();
      throw exception;
    }
    if (!(reply instanceof Reply.Opened opened)) {
      finish();
      return reply;
    }
    ResumePoint start = opened.start();
    if (start != null) {
      session.outliveGateway();
      resumable =
          new ResumableQuery(request, startedAt, opened.columns(), start, borrowed().connection());
      session.follow(wait, resumable);
      if (timeoutMillis > 0) {
        wait.retryUntil(
            startedAt + TimeUnit.MILLISECONDS.toNanos(timeoutMillis),
            Reply.Failure.timeout(timeoutMillis));
      }
    }
    return reply;
  }

  /** Wakes the running thread with the reason, and stops the query on the gateway. */
  public void stop(Reply.Failure reason) {
    wait.abort(reason);
    release();
  }

  /** Throws if the execution was stopped. */
  void check() throws SQLException {
    wait.check();
  }

  /** Runs an action when the execution is stopped, unless it has fetched again by then. */
  void whenStopped(Runnable action) throws SQLException {
    wait.beforeBlocking(action);
  }

  Reply.Page fetch(Request.Fetch fetch) throws SQLException {
    try {
      while (true) {
        Reply reply = session.send(borrowed(), fetch, CallContext.INITIAL, wait);
        Optional<Reply.Page> page = usable(reply);
        if (page.isPresent()) {
          return page.get();
        }
        ResumableQuery from = resumable;
        if (from == null || !session.reconnects() || !isLost(reply)) {
          return Session.expect(reply, Reply.Page.class);
        }
        closeStatement();
        from.resumed(Session.expect(call(from.request(fetch)), Reply.Opened.class));
      }
    } catch (SQLException e) {
      // The result is now broken for good, and if it was stopped, that is the better reason.
      stop(Reply.Failure.of(e));
      wait.check();
      throw e;
    }
  }

  /**
   * Fetches with no thread waiting. If that gives no page, {@link #fetch} will recover or say why.
   */
  CompletableFuture<Optional<Reply.Page>> fetchLater(Request.Fetch fetch) throws SQLException {
    CompletableFuture<Reply> reply = session.attempt(borrowed(), fetch);
    try {
      whenStopped(() -> reply.cancel(false));
    } catch (SQLException e) {
      reply.cancel(false);
      throw e;
    }
    return reply.thenApply(this::usable).exceptionally(noReply -> Optional.empty());
  }

  /** Fetches beside the running thread. A failure is left for that thread to meet and report. */
  Optional<Reply.Page> tryFetch(Request.Fetch fetch) {
    BorrowedStatement borrowed = statement.get();
    if (borrowed == null) {
      return Optional.empty();
    }
    Wait brief = Wait.impatient();
    Future<?> timer =
        brief.abortAfter(Session.BRIEF_MILLIS, Session.noAnswer(Session.BRIEF_MILLIS));
    try {
      return Optional.of(
          Session.expect(
              session.send(borrowed, fetch, CallContext.INITIAL, brief), Reply.Page.class));
    } catch (SQLException e) {
      return Optional.empty();
    } finally {
      timer.cancel(false);
    }
  }

  /** Gives the statement back, once nothing runs on it. */
  void finish() {
    session.unregister(wait);
    BorrowedStatement borrowed = statement.getAndSet(null);
    if (borrowed != null) {
      session.returnStatement(borrowed);
    }
  }

  /**
   * Sends a request on a statement of its own. If the session outlives the gateway, it is sent
   * again to the next, which is told when it may have run already and then repeats only what is
   * harmless.
   */
  private Reply call(Request request) throws SQLException {
    TransactionState transaction = session.transaction();
    BorrowedStatement unanswered = null;
    boolean repeated = false;
    try {
      for (long paused = 0;
          paused <= session.retryMillis() + RECONNECT_PAUSE_MILLIS;
          paused += RECONNECT_PAUSE_MILLIS) {
        GatewayConnection connection = session.connection();
        if (Verb.of(request) == Verb.ACKNOWLEDGE) {
          for (ResumableQuery open : session.followed()) {
            open.requireSameSubscription(session, connection);
          }
        }
        BorrowedStatement borrowed = session.borrowStatement(connection, wait);
        if (borrowed != null) {
          statement.set(borrowed);
          unanswered = borrowed;
          CallContext context = transaction.contextOn(connection, repeated);
          Reply reply = session.send(borrowed, request, context, wait);
          if (!isLost(reply)) {
            unanswered = null;
            transaction.answered(borrowed, request, context, reply);
            return reply;
          }
          if (!session.reconnects()) {
            return reply instanceof Reply.Forgotten forgotten ? forgotten.failure() : reply;
          }
          repeated |= wait.wasDelivered() || !(reply instanceof Reply.Forgotten);
          closeStatement();
        }
        wait.pause(paused == 0 ? 0 : RECONNECT_PAUSE_MILLIS);
        session.reconnect(connection, wait);
      }
      return NOT_BACK;
    } finally {
      if (unanswered != null) {
        transaction.unanswered(unanswered, request);
      }
    }
  }

  /**
   * The reply as a page for the reader, unless it is none or only says that the gateway is gone.
   */
  private Optional<Reply.Page> usable(Reply reply) {
    if (!(reply instanceof Reply.Page page)) {
      return Optional.empty();
    }
    ResumableQuery from = resumable;
    if (from == null) {
      return Optional.of(page);
    }
    from.received(page);
    if (!session.reconnects() || !isLost(page)) {
      return Optional.of(page);
    }
    return page.frames().isEmpty() && page.warnings().isEmpty()
        ? Optional.empty()
        : Optional.of(page.unfinished());
  }

  /** Whether the gateway has lost the call or its result, or is about to. */
  private static boolean isLost(@Nullable Reply reply) {
    return reply instanceof Reply.Forgotten
        || (reply instanceof Reply.Failure failure && failure.has(SqlState.CONNECTION_LOST))
        || (reply instanceof Reply.Page page && isLost(page.failure()));
  }

  private BorrowedStatement borrowed() throws SQLException {
    BorrowedStatement borrowed = statement.get();
    wait.check();
    return requireNonNull(borrowed);
  }

  void release() {
    session.unregister(wait);
    closeStatement();
  }

  /**
   * Synchronized so that no caller returns before the query is freed, whichever of them frees it.
   */
  private synchronized void closeStatement() {
    BorrowedStatement borrowed = statement.getAndSet(null);
    if (borrowed != null) {
      session.closeStatement(borrowed.connection(), borrowed.id());
    }
  }
}
