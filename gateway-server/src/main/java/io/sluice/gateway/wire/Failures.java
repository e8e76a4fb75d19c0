package io.sluice.gateway.wire;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.work.Computation;
import io.sluice.driver.protocol.Reply;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says what went wrong in the words that a client may see. */
public final class Failures {
  private static final Logger LOG = LoggerFactory.getLogger(Failures.class);

  private Failures() {}

  /** A fault of Sluice's own is logged with its stack trace, which the client never gets. */
  public static Reply.Failure of(Throwable thrown) {
    Throwable cause =
        thrown instanceof CompletionException && thrown.getCause() != null
            ? thrown.getCause()
            : thrown;
    if (cause instanceof SluiceException known) {
      return of(known.code(), known.getMessage());
    }
    if (cause instanceof Computation.Stopped) {
      return of(ErrorCode.QUERY_CANCELLED, "The statement was stopped, or its stream was dropped");
    }
    LOG.error("A request failed", cause);
    return of(
        ErrorCode.INTERNAL_ERROR,
        "Internal error (" + cause + "). The gateway's log has the details");
  }

  public static Reply.Failure of(ErrorCode code, String message) {
    return new Reply.Failure(code.sqlState(), message);
  }
}
