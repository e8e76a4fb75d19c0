package io.sluice.planner.translate;

/** What a column says about time. */
enum Role {
  /** It holds the event's start. */
  TIME,
  WINDOW_START,
  WINDOW_END,
  NONE
}
