package io.sluice.gateway.ingest;

import io.sluice.core.batch.Batch;
import io.sluice.core.spi.SluiceException;
import io.sluice.gateway.problem.Problem;
import org.jspecify.annotations.Nullable;

/** A query, as the feeds that it reads see it. Only {@link #awaitRoom} blocks. */
public interface Reader {
  String id();

  /** Takes the next events, if there are any, and then the CTI. */
  void deliver(Subscription from, @Nullable Batch batch, long cti, long bytes);

  void end(Subscription from);

  /** Ends the query with an error, after what has been delivered. */
  void fail(SluiceException error);

  void warn(String message);

  /** Tells of a problem that {@code sys.errors} has heard of from the feed. */
  void notice(Problem problem);

  /** Tells of a problem that only this query has. */
  void report(Problem problem);

  /** Whether its backlog is small enough for more; once it is again, it resumes its feeds. */
  boolean hasRoom();

  void awaitRoom();
}
