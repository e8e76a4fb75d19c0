package io.sluice.core.window;

/** What the aggregates of a window are in which a key has no event. */
public enum Fill {
  /** There is no such row. */
  NONE,
  /** A value that is given for each aggregate, which may be NULL. */
  CONSTANT,
  /** Those of the key's last row. */
  PREVIOUS,
  /** On the line between the key's last row and its next one. */
  LINEAR
}
