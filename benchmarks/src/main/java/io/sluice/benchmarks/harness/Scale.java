package io.sluice.benchmarks.harness;

/** How much a cell is to do. */
public enum Scale {
  /** Enough for a figure to publish. */
  FULL,
  /** Just enough to check its rows, with no warm-up. */
  CHECK
}
