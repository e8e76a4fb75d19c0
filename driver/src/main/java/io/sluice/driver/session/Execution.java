package io.sluice.driver.session;

import static java.util.Objects.requireNonNull;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.driver.protocol.Wait;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One call and the result that it may open. One thread runs it, and any thread may stop it. */
public final class Execution {
  private final Session session;
  private final Wait wait;
  private final AtomicLong serials;

  /** Taken after the statement, which another thread may have used just before. */
  private volatile long serial;

  /** The borrowed statement; absent before the start, and once it is returned or closed. */
  private final AtomicReference<@Nullable Integer> statement = new AtomicReference<>();

  Execution(Session session, Wait wait, AtomicLong serials) {
    this.session = session;
    this.wait = wait;
    this.serials = serials;
  }

  /**
   * Makes the call. Unless that opens a result, the execution is over afterwards.
   *
   * @param timeoutMillis 0 for no limit
   */
  public Reply start(Request request, long timeoutMillis) throws SQLException {
    Future<?> timer =
        timeoutMillis == 0
            ? null
            : wait.abortAfter(timeoutMillis, Reply.Failure.timeout(timeoutMillis));
    Reply reply;
    try {
      int borrowed = session.borrowStatement(wait);
      serial = serials.incrementAndGet();
      statement.set(borrowed);
      reply = session.send(borrowed, serial, request, wait);
    } catch (SQLException e) {
      release();
      throw e;
    } finally {
      if (timer != null) {
        timer.cancel(false);
      }
    }
    if (reply instanceof Reply.Failure failure) {
      SQLException exception = failure.toException();
      if (SqlState.isConnectionFailure(exception)) {
        release();
      } else {
        finish();
      }
      wait.check();
      throw exception;
    }
    if (!(reply instanceof Reply.Opened)) {
      finish();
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

  Reply.Page fetch(Request.Fetch fetch) throws SQLException {
    Integer borrowed = statement.get();
    wait.check();
    try {
      return Session.expect(
          session.send(requireNonNull(borrowed), serial, fetch, wait), Reply.Page.class);
    } catch (SQLException e) {
      // The result is now broken for good, and if it was stopped, that is the better reason.
      stop(new Reply.Failure(String.valueOf(e.getSQLState()), String.valueOf(e.getMessage())));
      wait.check();
      throw e;
    }
  }

  /** Fetches beside the running thread. A failure is left for that thread to meet and report. */
  Optional<Reply.Page> tryFetch(Request.Fetch fetch) {
    Integer borrowed = statement.get();
    if (borrowed == null) {
      return Optional.empty();
    }
    Wait brief = Wait.impatient();
    Future<?> timer =
        brief.abortAfter(Session.BRIEF_MILLIS, Session.noAnswer(Session.BRIEF_MILLIS));
    try {
      return Optional.of(
          Session.expect(session.send(borrowed, serial, fetch, brief), Reply.Page.class));
    } catch (SQLException e) {
      return Optional.empty();
    } finally {
      timer.cancel(false);
    }
  }

  /** Gives the statement back, once nothing runs on it. */
  void finish() {
    session.unregister(wait);
    Integer borrowed = statement.getAndSet(null);
    if (borrowed != null) {
      session.returnStatement(borrowed);
    }
  }

  /**
   * Synchronized so that no caller returns before the query is freed, whichever of them frees it.
   */
  private synchronized void release() {
    session.unregister(wait);
    Integer borrowed = statement.getAndSet(null);
    if (borrowed != null) {
      session.closeStatement(borrowed);
    }
  }
}
