package io.sluice.gateway.session;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.work.Computation;
import io.sluice.driver.frame.ValueType;
import io.sluice.driver.protocol.Reply;
import io.sluice.gateway.result.ResultBuffer;
import io.sluice.gateway.wire.Failures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs one call at a time, and remembers its reply and its result. Safe for many threads. */
public final class ClientStatement {
  /** What a stock client prepared, since it does not send the text again. */
  public record Prepared(String sql, List<ValueType> parameters, long maxRows) {}

  private static final Reply.Failure REPLACED =
      Failures.of(ErrorCode.CONNECTION_LOST, "The statement has been run again since");

  private final ClientSession session;
  private volatile @Nullable Prepared prepared;
  private long serial;
  private CompletableFuture<Reply> reply = CompletableFuture.completedFuture(REPLACED);
  private @Nullable ResultBuffer result;
  private Reply.@Nullable Failure closed;
  private Computation computation = new Computation();

  ClientStatement(ClientSession session) {
    this.session = session;
  }

  public void setPrepared(Prepared statement) {
    prepared = statement;
  }

  public Prepared prepared() {
    Prepared statement = prepared;
    if (statement == null) {
      throw new SluiceException(ErrorCode.PROTOCOL_VIOLATION, "The statement was not prepared");
    }
    return statement;
  }

  /** The serial of the latest call. */
  public synchronized long serial() {
    return serial;
  }

  ClientSession session() {
    return session;
  }

  /** Starts the work, unless this serial has been seen, and gives its reply either way. */
  CompletableFuture<Reply> runOnce(
      long callSerial, Function<Computation, Reply> work, Executor executor) {
    CompletableFuture<Reply> started = new CompletableFuture<>();
    Computation stoppable = new Computation();
    ResultBuffer previous;
    synchronized (this) {
      if (closed != null || callSerial < serial) {
        return CompletableFuture.completedFuture(closed != null ? closed : REPLACED);
      }
      if (callSerial == serial) {
        return reply.copy();
      }
      serial = callSerial;
      reply = started;
      computation = stoppable;
      previous = result;
      result = null;
    }
    if (previous != null) {
      previous.discard(REPLACED);
    }
    // A call that was cancelled while it waited its turn is not run.
    var unused =
        CompletableFuture.completedFuture(work)
            .thenApplyAsync(
                pending ->
                    started.isDone()
                        ? started.join()
                        : stoppable.call(() -> pending.apply(stoppable)),
                executor)
            .exceptionally(Failures::of)
            .thenAccept(started::complete);
    return started.copy();
  }

  /** The buffer for a call's rows. It exists before the query does, so that a close reaches it. */
  synchronized ResultBuffer newResult(long callSerial, long firstOffset, long firstWarningOffset) {
    if (closed != null || callSerial != serial) {
      throw new SluiceException(ErrorCode.QUERY_CANCELLED, "The statement was cancelled");
    }
    result = new ResultBuffer(session.settings(), firstOffset, firstWarningOffset);
    return result;
  }

  synchronized ResultBuffer result(long callSerial) {
    if (result == null || callSerial != serial) {
      throw new SluiceException(
          ErrorCode.CONNECTION_LOST, "The gateway no longer has this result. Run the query again");
    }
    return result;
  }

  /**
   * Frees the result. A client that still waits for its query to start is not to blame for silence.
   */
  void discardResult(Reply.Failure reason) {
    ResultBuffer current;
    synchronized (this) {
      current = reply.isDone() ? result : null;
    }
    if (current != null) {
      current.discard(reason);
    }
  }

  /** The future completes when the statement's query is no longer listed. */
  CompletableFuture<?> close(Reply.Failure reason) {
    CompletableFuture<Reply> running;
    Computation work;
    ResultBuffer current;
    synchronized (this) {
      closed = reason;
      running = reply;
      work = computation;
      current = result;
    }
    running.complete(reason);
    work.stop();
    if (current == null) {
      return running;
    }
    current.discard(reason);
    return current.unwound();
  }
}
