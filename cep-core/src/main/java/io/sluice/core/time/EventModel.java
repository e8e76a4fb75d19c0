package io.sluice.core.time;

/** How long the events of a stream are alive. */
public enum EventModel {
  /** For one millisecond. */
  POINT,
  /** Until an end that the event names. */
  INTERVAL,
  /** From a start edge until the end edge that matches it. */
  EDGE
}
