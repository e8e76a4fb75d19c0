package io.sluice.engine.durable;

import static java.util.Objects.requireNonNull;

import io.sluice.core.spi.SluiceException;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.journal.Hold;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A view or standing query, and its run unless none could be made.
 *
 * @param holds keep the journals whole while it cannot run
 */
record Slot(
    CatalogEntry entry,
    Object target,
    @Nullable DurableQuery run,
    Optional<SluiceException> startFailure,
    List<Hold> holds) {
  Optional<SluiceException> failure() {
    return run == null ? startFailure : run.failure();
  }

  /** Its run, unless that has stopped. */
  DurableQuery running() {
    SluiceException failure = failure().orElse(null);
    if (failure != null) {
      throw new SluiceException(
          failure.code(), "The " + entry.name() + " has stopped: " + failure.getMessage(), failure);
    }
    return requireNonNull(run);
  }

  void close(SluiceException cause) {
    if (run != null) {
      run.close(cause);
    }
    holds.forEach(Hold::close);
  }
}
