package io.sluice.engine.ingest;

import io.sluice.connectors.intake.Problem;
import io.sluice.core.spi.SluiceException;

/** A query, as far as a feed tells it of trouble. No method blocks. */
public interface Audience {
  void warn(String message);

  /** Tells of a problem that {@code sys.errors} has heard of from the feed. */
  void notice(Problem problem);

  /** Ends the query with an error, after the events that it has been given. */
  void fail(SluiceException error);
}
