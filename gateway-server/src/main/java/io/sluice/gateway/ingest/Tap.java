package io.sluice.gateway.ingest;

import io.sluice.gateway.catalog.BaseStream;
import io.sluice.planner.plan.Pipeline;
import java.util.Optional;

/** Where one scan of a query meets its stream. */
public interface Tap extends AutoCloseable {
  Pipeline.Input input();

  BaseStream stream();

  /**
   * Asks for a CTI when the wall clock makes it this one, if the wall clock moves the CTI at all.
   */
  void wakeAt(long cti);

  /** The partition of the source that holds the CTI back, if it has several. */
  Optional<String> slowestPartition();

  /** Says that the reader has room again. */
  void resume();

  /** Detaches it, and releases the source if it was the last. May be called again. */
  @Override
  void close();
}
