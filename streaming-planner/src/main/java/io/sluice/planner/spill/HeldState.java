package io.sluice.planner.spill;

/** Something that counts as the query's state. */
public interface HeldState {
  long bytes();

  /** Whether it goes to disk when it is too large. */
  default boolean spills() {
    return false;
  }
}
