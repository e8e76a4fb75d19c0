package io.sluice.driver.protocol;

import io.sluice.driver.error.SqlState;
import java.sql.SQLException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One thread's wait for replies, which another thread or a time limit can end for good. */
public final class Wait {
  private final boolean patient;
  private volatile Reply.@Nullable Failure failure;
  private @Nullable Runnable wakeUp;
  private boolean delivered;
  private long retryDeadline;
  private Reply.@Nullable Failure pastRetryDeadline;

  private Wait(boolean patient) {
    this.patient = patient;
  }

  /** Rides out a gateway that cannot be reached for a while. */
  public static Wait patient() {
    return new Wait(true);
  }

  /** Gives up as soon as no connection can be made. */
  public static Wait impatient() {
    return new Wait(false);
  }

  public boolean isPatient() {
    return patient;
  }

  /** Ends the wait. The first reason given is the one that the waiting thread throws. */
  public void abort(Reply.Failure reason) {
    Runnable action;
    synchronized (this) {
      if (failure != null) {
        return;
      }
      failure = reason;
      action = wakeUp;
    }
    if (action != null) {
      action.run();
    }
  }

  /** Ends the wait after a time, unless the returned timer is cancelled before. */
  public Future<?> abortAfter(long millis, Reply.Failure reason) {
    CompletableFuture<Reply.Failure> timer = new CompletableFuture<>();
    var unused =
        timer.completeOnTimeout(reason, millis, TimeUnit.MILLISECONDS).thenAccept(this::abort);
    return timer;
  }

  /** Ends the wait if it has to try again after a moment of {@link System#nanoTime}. */
  public synchronized void retryUntil(long deadline, Reply.Failure reason) {
    retryDeadline = deadline;
    pastRetryDeadline = reason;
  }

  /** Blocks before the next try. */
  public void pause(long millis) throws SQLException {
    Reply.Failure reason;
    synchronized (this) {
      reason = System.nanoTime() - retryDeadline >= 0 ? pastRetryDeadline : null;
    }
    if (reason != null) {
      abort(reason);
    }
    until(new CompletableFuture<Boolean>().completeOnTimeout(true, millis, TimeUnit.MILLISECONDS));
  }

  /** Notes that a message which has no final answer may have reached the gateway. */
  public synchronized void noteDelivery() {
    delivered = true;
  }

  /** Whether that was so for a message of the latest call. */
  public synchronized boolean wasDelivered() {
    return delivered;
  }

  public synchronized void beginCall() {
    delivered = false;
  }

  /** Ends the wait because the waiting thread was interrupted. */
  public void abortForInterrupt() {
    abort(
        new Reply.Failure(
            SqlState.CANCELLED, "The statement was cancelled because its thread was interrupted"));
  }

  /** Says how to wake the calling thread from the blocking step that it takes next. */
  public synchronized void beforeBlocking(Runnable action) throws SQLException {
    check();
    wakeUp = action;
  }

  /** Throws if the wait was ended. */
  public void check() throws SQLException {
    Reply.Failure reason = failure;
    if (reason != null) {
      throw reason.toException();
    }
  }

  /** Blocks until the future, which must not fail, has its value. An abort cancels the future. */
  public <T> T until(CompletableFuture<T> future) throws SQLException {
    if (!future.isDone()) {
      beforeBlocking(() -> future.cancel(false));
      try {
        return future.get();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        abortForInterrupt();
      } catch (CancellationException | ExecutionException e) {
        check();
        throw SqlState.INTERNAL_ERROR.exception("Internal error: " + e, e);
      }
    }
    check();
    return future.join();
  }
}
