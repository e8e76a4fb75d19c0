package io.sluice.engine.durable;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * The stop of an evicted view or standing query that has no data directory, and so saves its state
 * first. It waits for the entry in hand, however slow, but not for the outside.
 */
final class Eviction {
  /** How often it looks whether the state can still be saved. */
  private static final long CHECK_MILLIS = 2000;

  /** How much more the query may give, as nothing counts it any longer. */
  private static final long MOST_BYTES = 4 << 20;

  private final Runnable stop;

  // Of the query's task.
  private long bytes;

  Eviction(Runnable stop) {
    this.stop = stop;
  }

  void stopAfter(CompletableFuture<Boolean> saving, BooleanSupplier isHopeless) {
    var unused =
        saving
            .copy()
            .completeOnTimeout(false, CHECK_MILLIS, TimeUnit.MILLISECONDS)
            .whenComplete(
                (saved, failed) -> {
                  if (saving.isDone() || isHopeless.getAsBoolean()) {
                    stop.run();
                  } else {
                    stopAfter(saving, isHopeless);
                  }
                });
  }

  /** Counts rows that the query has given since. */
  void gave(long moreBytes) {
    bytes += moreBytes;
    if (bytes > MOST_BYTES) {
      stop.run();
    }
  }
}
