package io.sluice.driver.session;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.protocol.Protocol;
import io.sluice.driver.protocol.Reply;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Bounds the wait for each reply. The gateway is asked to reply in half that time even when it has
 * nothing to say, so a quiet stream or a slow statement is never taken for a dead gateway.
 */
final class NetworkTimeout {
  /** One request and its reply, with their retries. */
  interface Exchange<T> {
    T run(int pollMillis) throws SQLException;
  }

  private final boolean remote;
  private final Consumer<Reply.Failure> onExpiry;
  private volatile int millis;

  /** An engine in this JVM is not {@code remote}: it has no network to time. */
  NetworkTimeout(boolean remote, Consumer<Reply.Failure> onExpiry) {
    this.remote = remote;
    this.onExpiry = onExpiry;
  }

  int millis() {
    return millis;
  }

  void setMillis(int millis) {
    this.millis = millis;
  }

  /** The lesser of another limit and this one. */
  long shorten(long otherMillis) {
    int limit = limit();
    return limit == 0 ? otherMillis : Math.min(limit, otherMillis);
  }

  /** How soon the gateway is to reply, even with no news. */
  int pollMillis() {
    int limit = limit();
    return limit == 0 ? Protocol.POLL_MILLIS : Math.min(Protocol.POLL_MILLIS, limit / 2);
  }

  <T> T bound(Exchange<T> exchange) throws SQLException {
    int limit = limit();
    if (limit == 0) {
      return exchange.run(Protocol.POLL_MILLIS);
    }
    CompletableFuture<Integer> timer = new CompletableFuture<>();
    var unused =
        timer.completeOnTimeout(limit, limit, TimeUnit.MILLISECONDS).thenAccept(this::expire);
    try {
      return exchange.run(pollMillis());
    } finally {
      timer.cancel(false);
    }
  }

  private int limit() {
    return remote ? millis : 0;
  }

  private void expire(int limit) {
    onExpiry.accept(
        new Reply.Failure(
            SqlState.CONNECTION_LOST,
            "The gateway did not answer within the network timeout of %d ms, so the connection was closed"
                .formatted(limit)));
  }
}
