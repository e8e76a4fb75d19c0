package io.sluice.planner.translate;

/** What a column says about time. */
enum Role {
  /** It holds the event's start. */
  TIME,
  /** It is NULL in a start edge and set in the end edge. */
  EDGE_END,
  WINDOW_START,
  WINDOW_END,
  NONE
}
