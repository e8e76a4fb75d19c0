package io.sluice.core.order;

/** When an operator takes an event. */
public enum Release {
  /** As it comes. */
  AT_ONCE,
  /** In order of time, ties as they came, once the CTI has reached it. */
  REACHED,
  /** In that order, once the CTI has passed it, so that all its ties come with it. */
  PASSED
}
