package io.sluice.driver.protocol;

import java.sql.SQLException;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.apache.calcite.avatica.remote.Service;

/**
 * The way to a gateway or an embedded engine. Safe for many threads. Both kinds of message are
 * retried until they are answered, and a failure in the answer is returned, not thrown.
 */
public interface Channel extends AutoCloseable {
  /** Opens and closes connections and statements, and lists the catalog. */
  Service.Response control(Service.Request request, Wait wait) throws SQLException;

  /** Carries what has typed values in it, or must run only once. */
  Reply call(Call call, Wait wait) throws SQLException;

  /**
   * Sends a call once, and holds no thread while it waits. The future fails if there is no reply,
   * and cancelling it gives up the wait.
   */
  CompletableFuture<Reply> attempt(Call call);

  /** How long a call is tried again while the other end is away. */
  default long retryMillis() {
    return 0;
  }

  /** How long the other end lets this client be silent; empty when there is no limit. */
  OptionalLong leaseMillis();

  @Override
  void close();
}
