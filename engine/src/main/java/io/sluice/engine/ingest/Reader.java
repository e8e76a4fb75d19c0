package io.sluice.engine.ingest;

import io.sluice.connectors.intake.Problem;
import io.sluice.core.batch.Batch;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import org.jspecify.annotations.Nullable;

/** A query that feeds hand their events to. Only {@link #awaitRoom} blocks. */
public interface Reader extends Audience {
  String id();

  /** Takes the next events, if there are any, and then the CTI. */
  void deliver(FeedSubscription from, @Nullable Batch batch, long cti, long bytes);

  void end(FeedSubscription from);

  /** Tells of a problem that only this query has. */
  void report(Problem problem);

  /** Whether its backlog is small enough for more; once it is again, it resumes its feeds. */
  boolean hasRoom();

  void awaitRoom();

  /** The error for a wait for room that was interrupted. */
  static SluiceException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new SluiceException(
        ErrorCode.QUERY_CANCELLED,
        "Nothing was inserted: the wait for busy queries was interrupted",
        cause);
  }
}
