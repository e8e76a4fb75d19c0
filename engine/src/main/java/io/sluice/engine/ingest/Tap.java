package io.sluice.engine.ingest;

import io.sluice.engine.catalog.BaseStream;
import io.sluice.planner.plan.Pipeline;
import java.util.Optional;

/** Where one scan of a query meets its stream. */
public interface Tap extends AutoCloseable {
  /**
   * What went by without waking the query, because its filter had no use for it.
   *
   * @param cti how far the query would be had it been woken
   * @param ctiAt the wall time of the last move of the CTI that was skipped, or 0
   */
  record Skipped(long rows, long cti, long ctiAt) {}

  Pipeline.Input input();

  BaseStream stream();

  /** Asks for this CTI as soon as events or the wall clock bring it. */
  void wakeAt(long cti);

  /** Safe on any thread. Takes the CTI that the query has worked through. */
  default Skipped skipped(long workedCti) {
    return new Skipped(0, workedCti, 0);
  }

  /** Delivers the latest CTI, if that was skipped. */
  default void catchUp() {}

  /** The partition of the source that holds the CTI back, if it has several. */
  Optional<String> slowestPartition();

  /** Says that the reader has room again. */
  void resume();

  /** Detaches it, and releases the source if it was the last. May be called again. */
  @Override
  void close();
}
