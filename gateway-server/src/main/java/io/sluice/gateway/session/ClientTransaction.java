package io.sluice.gateway.session;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.work.Computation;
import io.sluice.driver.error.SqlState;
import io.sluice.driver.protocol.CallContext;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.engine.api.Caller;
import io.sluice.engine.api.Engine;
import io.sluice.engine.api.StatementKind;
import io.sluice.gateway.wire.WireValues;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One connection's engine, which holds its transaction, and the calls that run on it. A transaction
 * that is rolled back behind its client's back has failed: nothing runs until the client ends it,
 * so that the rest of it is never committed alone. This object's lock guards its fields.
 */
final class ClientTransaction {
  private static final long STOP_CHECK_MILLIS = 50;

  private static final String LOST =
      "the gateway has restarted, or did not answer its commit or rollback";

  private record RunningCall(Computation computation, Engine engine) {}

  private final List<RunningCall> running = new ArrayList<>();

  /** Engines that are no longer used for new calls, and are closed once theirs have ended. */
  private final List<Engine> retired = new ArrayList<>();

  private @Nullable Engine engine;
  private @Nullable Caller caller;

  private @Nullable String failure;
  private long idleSince = System.nanoTime();
  private boolean closed;

  /** Guards the two fields below, since a change of mode may wait for a statement. */
  private final Object modeLock = new Object();

  private volatile boolean autoCommit = true;
  private long modeOrder;

  /** The connection's engine, which is replaced if its user has been given another role. */
  synchronized Engine engineFor(Caller user, Function<Caller, Engine> opener) {
    if (closed) {
      throw new SluiceException(ErrorCode.CONNECTION_LOST, "The connection was closed");
    }
    if (engine != null && !user.equals(caller)) {
      if (engine.isInTransaction() || (!autoCommit && !running.isEmpty())) {
        failure = "its user was given another role";
      }
      retire();
    }
    if (engine == null) {
      engine = opener.apply(user);
      caller = user;
      engine.setAutoCommit(autoCommit);
    }
    return engine;
  }

  /**
   * Runs a call, unless the state of the connection forbids it.
   *
   * @param order is higher for a call that the client made later
   */
  Reply run(
      Caller user,
      Function<Caller, Engine> opener,
      Computation computation,
      Request request,
      CallContext context,
      long order,
      Function<Engine, Reply> work) {
    Engine own;
    String failed;
    RunningCall call;
    boolean hasRetired;
    synchronized (this) {
      awaitAbandonedCalls(computation);
      own = engineFor(user, opener);
      failed = context.transactionLost() ? LOST : failure;

      call = new RunningCall(computation, own);
      running.add(call);
      hasRetired = !retired.isEmpty();
    }
    try {
      if (hasRetired) {
        closeRetired();
      }
      setMode(own, context.autoCommit(), order);
      return failed == null
              && !context.readOnly()
              && !context.inDoubt()
              && !wantsMoreIsolation(context)
          ? work.apply(own)
          : guard(own, request, context, failed).orElseGet(() -> work.apply(own));
    } finally {
      synchronized (this) {
        running.remove(call);
        idleSince = System.nanoTime();
        hasRetired = !retired.isEmpty();
        if (computation.isStopped()) {
          notifyAll();
        }
      }
      if (hasRetired) {
        closeRetired();
      }
    }
  }

  /** Whether there is a transaction, perhaps a failed one, that its client has yet to end. */
  synchronized boolean isOpen() {
    return failure != null || (engine != null && engine.isInTransaction());
  }

  synchronized boolean holdsTurn() {
    return engine != null && engine.holdsTables();
  }

  /** Rolls back an open transaction in which no call has run for so long. */
  void failIfIdle(long millis, String reason) {
    synchronized (this) {
      if (engine != null
          && running.isEmpty()
          && engine.isInTransaction()
          && TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - idleSince) > millis) {
        failure = reason;
        retire();
      }
    }
    closeRetired();
  }

  /** Rolls back, as soon as no call runs. */
  void close() {
    synchronized (this) {
      closed = true;
      retire();
    }
    closeRetired();
  }

  /** A call that another has overtaken must not bring back an old mode, which would commit. */
  private void setMode(Engine own, boolean wanted, long order) {
    synchronized (modeLock) {
      if (order >= modeOrder) {
        own.setAutoCommit(wanted);
        autoCommit = wanted;
        modeOrder = order;
      }
    }
  }

  /** A write that was cancelled must not slip into the transaction after its ROLLBACK. */
  private void awaitAbandonedCalls(Computation own) {
    try {
      while (!own.isStopped()
          && engine != null
          && (!autoCommit || engine.isInTransaction())
          && running.stream().anyMatch(call -> call.computation().isStopped())) {
        wait(STOP_CHECK_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      own.stop();
    }
    if (own.isStopped()) {
      throw new SluiceException(ErrorCode.QUERY_CANCELLED, "The statement was cancelled");
    }
  }

  /** The answer to a call that is not to run. */
  private Optional<Reply> guard(
      Engine own, Request request, CallContext context, @Nullable String failed) {
    return kindOf(request, own)
        .flatMap(
            kind ->
                failed == null
                    ? refusal(own, kind, context)
                    : Optional.of(inFailedTransaction(own, kind, context, failed)));
  }

  private static boolean wantsMoreIsolation(CallContext context) {
    return context.isolation() > Connection.TRANSACTION_READ_COMMITTED;
  }

  private static Optional<Reply> refusal(Engine own, StatementKind kind, CallContext context) {
    // A statement that commits by itself cannot tell the levels apart.
    if (wantsMoreIsolation(context)
        && kind != StatementKind.COMMIT
        && kind != StatementKind.ROLLBACK
        && (kind == StatementKind.BEGIN || !context.autoCommit() || own.isInTransaction())) {
      return Optional.of(
          Reply.Failure.of(
              SqlState.unsupported("A transaction with an isolation level above READ COMMITTED")));
    }
    boolean writes = kind == StatementKind.WRITE || kind == StatementKind.DEFINITION;
    if (context.readOnly() && (writes || kind == StatementKind.ACKNOWLEDGE)) {
      return Optional.of(
          new Reply.Failure(
              SqlState.READ_ONLY,
              "The connection is read only. Call setReadOnly(false) before a statement that changes"
                  + " anything"));
    }
    if (context.inDoubt() && (writes || kind == StatementKind.ADMINISTRATION)) {
      return Optional.of(
          new Reply.Failure(
              SqlState.OUTCOME_UNKNOWN,
              "The gateway restarted before it answered, so the statement may or may not have taken"
                  + " effect. It was not run again. The connection works"));
    }
    return Optional.empty();
  }

  private Reply inFailedTransaction(
      Engine own, StatementKind kind, CallContext context, String reason) {
    boolean mayHaveCommitted =
        context.inDoubt() && (kind == StatementKind.COMMIT || kind == StatementKind.DEFINITION);
    if (!mayHaveCommitted && kind != StatementKind.COMMIT && kind != StatementKind.ROLLBACK) {
      return new Reply.Failure(
          SqlState.IN_FAILED_TRANSACTION,
          "The transaction was lost because " + reason + ". No statement runs until you roll back");
    }
    own.rollback();
    synchronized (this) {
      failure = null;
    }
    if (mayHaveCommitted) {
      return new Reply.Failure(
          SqlState.OUTCOME_UNKNOWN,
          "The gateway did not answer, so the transaction was committed whole or not"
              + " at all. Look at the data to tell which. The connection works");
    }
    return kind == StatementKind.ROLLBACK
        ? new Reply.Counts(List.of(0L))
        : new Reply.Failure(
            SqlState.NOT_COMMITTED,
            "The transaction was rolled back because "
                + reason
                + ". None of it was committed. Run it again");
  }

  /** Empty for a request that has nothing to do with transactions. */
  private static Optional<StatementKind> kindOf(Request request, Engine own) {
    if (request instanceof Request.Execute execute) {
      // A SELECT that is ready needs no parsing.
      return Optional.of(
          own.findReady(execute.sql(), WireValues.toParameters(execute.arguments())).isPresent()
              ? StatementKind.READ
              : own.kindOf(execute.sql()));
    }
    if (request instanceof Request.ExecuteBatch batch) {
      return Optional.of(own.kindOf(batch.sql()));
    }
    if (request instanceof Request.EndTransaction end) {
      return Optional.of(end.commit() ? StatementKind.COMMIT : StatementKind.ROLLBACK);
    }
    return request instanceof Request.Append ? Optional.of(StatementKind.WRITE) : Optional.empty();
  }

  private void retire() {
    if (engine != null) {
      retired.add(engine);
      engine = null;
    }
  }

  private void closeRetired() {
    List<Engine> idle;
    synchronized (this) {
      idle =
          retired.stream()
              .filter(old -> running.stream().noneMatch(call -> call.engine().equals(old)))
              .toList();
      retired.removeAll(idle);
    }
    idle.forEach(Engine::close);
  }
}
