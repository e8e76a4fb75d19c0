package io.sluice.driver.session;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.protocol.CallContext;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import java.sql.Connection;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * What the driver knows of its connection's transaction. Where it cannot tell, it takes one to be
 * open, so that a restart never drops writes unnoticed. This object's lock guards all of it.
 */
public final class TransactionState {
  /** Where the transaction is open. */
  private @Nullable GatewayConnection openOn;

  /** Whether a call that may have committed it has had no answer. */
  private boolean inDoubt;

  /** Whether its commit or rollback has had no answer, so that it must not go on. */
  private boolean abandoned;

  /** The highest serial that had been taken when the transaction was last seen to be open. */
  private long seenOpenAt;

  private final AtomicLong serials;
  private boolean autoCommit = true;
  private boolean readOnly;
  private int isolation = Connection.TRANSACTION_READ_COMMITTED;

  TransactionState(AtomicLong serials) {
    this.serials = serials;
  }

  public synchronized boolean isAutoCommit() {
    return autoCommit;
  }

  public synchronized void setAutoCommit(boolean enabled) {
    autoCommit = enabled;
  }

  public synchronized boolean isReadOnly() {
    return readOnly;
  }

  public synchronized void setReadOnly(boolean enabled) {
    readOnly = enabled;
  }

  public synchronized int isolation() {
    return isolation;
  }

  public synchronized void setIsolation(int level) {
    isolation = Math.max(level, Connection.TRANSACTION_READ_COMMITTED);
  }

  synchronized boolean defersWrites() {
    return !autoCommit || openOn != null;
  }

  /** Takes note of a commit or a rollback that may or may not have run. */
  synchronized void abandon(boolean mayHaveCommitted) {
    abandoned = openOn != null;
    inDoubt |= abandoned && mayHaveCommitted;
  }

  public synchronized boolean isOpen() {
    return openOn != null;
  }

  /** The context of a call, which is {@code repeated} if an earlier gateway may have run it. */
  synchronized CallContext contextOn(GatewayConnection connection, boolean repeated) {
    boolean lost = abandoned || (openOn != null && !openOn.equals(connection));
    return new CallContext(autoCommit, readOnly, isolation, lost, repeated || (lost && inDoubt));
  }

  /** Takes note of the gateway's last word on a call. */
  synchronized void answered(
      BorrowedStatement statement, Request request, CallContext context, Reply reply) {
    if (reply instanceof Reply.Counts counts) {
      if (counts.inTransaction()) {
        opened(statement);
        inDoubt = false;
      } else {
        ended(statement);
      }
    } else if (reply instanceof Reply.Failure failure) {
      if (failure.has(SqlState.NOT_COMMITTED)
          || (failure.has(SqlState.OUTCOME_UNKNOWN) && context.transactionLost())) {
        ended(statement);
      } else if (!autoCommit && mayWrite(request)) {
        opened(statement);
      }
    } else if (reply instanceof Reply.Opened result && result.inTransaction()) {
      opened(statement);
    }
  }

  /** Takes note of a call that was given up, and may have run. */
  synchronized void unanswered(BorrowedStatement statement, Request request) {
    if (!autoCommit && mayWrite(request)) {
      opened(statement);
    }
    inDoubt |= openOn != null && request instanceof Request.Execute;
  }

  private void opened(BorrowedStatement statement) {
    if (openOn == null) {
      openOn = statement.connection();
    }
    seenOpenAt = serials.get();
  }

  /** A call that began before another thread's write was answered may have run before it. */
  private void ended(BorrowedStatement statement) {
    if (statement.serial() > seenOpenAt) {
      openOn = null;
      abandoned = false;
      inDoubt = false;
    }
  }

  private static boolean mayWrite(Request request) {
    return request instanceof Request.Execute
        || request instanceof Request.ExecuteBatch
        || request instanceof Request.Append;
  }
}
