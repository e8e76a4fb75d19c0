package io.sluice.core.time;

/** What becomes of an event that starts before the CTI. */
public enum LatePolicy {
  /** Queries that use neither time nor order see it, and the others drop it. */
  PASS,
  /** No query sees it. */
  DROP,
  /** Its start moves up to the CTI. An interval that has ended by then is dropped. */
  ADJUST
}
