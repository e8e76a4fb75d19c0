package io.sluice.engine.journal;

import io.sluice.core.batch.RowArrays;

/**
 * An arrival in a log.
 *
 * @param number its place among the entries of all logs
 * @param firstEvent how many events its log had before it
 * @param bytes an estimate of the memory that it holds
 */
public record Entry(long number, long firstEvent, Arrival arrival, long bytes) {
  public long endEvent() {
    return firstEvent + arrival.size();
  }

  /** The arrival without the events before the given one. */
  public Arrival from(long event) {
    return event <= firstEvent
        ? arrival
        : arrival.select(
            RowArrays.range((int) Math.min(event - firstEvent, arrival.size()), arrival.size()));
  }
}
