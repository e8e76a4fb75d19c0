package io.sluice.planner.analysis;

/** Where a query stands in a statement. */
enum QueryPosition {
  OUTERMOST,
  /** Where its columns are read by name, so that it may give hidden ones too. */
  FROM,
  ELSEWHERE
}
