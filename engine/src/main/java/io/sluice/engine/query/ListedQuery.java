package io.sluice.engine.query;

import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.api.ResultSink;

/** A query that counts as open, shows in {@code sys.queries} and can be cancelled. */
public interface ListedQuery {
  QueryStatus status();

  ResultSink sink();

  /** Stops it without blocking, and gives its reader the error. */
  void failNow(SluiceException error);
}
