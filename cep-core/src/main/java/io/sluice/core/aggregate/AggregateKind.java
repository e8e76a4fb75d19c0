package io.sluice.core.aggregate;

import io.sluice.core.batch.Values;

/** The aggregate functions. Each skips NULL, and gives NULL for no values, unless it says more. */
public enum AggregateKind {
  /** Counts rows with no argument, values with one. BIGINT, and 0 for none. */
  COUNT,
  /**
   * BIGINT for integers, DECIMAL(38, s) for DECIMAL(p, s), else the argument's type. Exact until
   * the result is made; a result that does not fit is a row error. An ANY argument must be a Long
   * or a Double, and the sum is a Long while all are.
   */
  SUM,
  /** DECIMAL(38, max(s, 6)) for DECIMAL(p, s), else FLOAT. Arguments as for SUM. */
  AVG,
  /**
   * The argument's type, in the order of {@link Values}. Where an ANY argument mixes numbers with
   * other values, the result is that of the numbers, and a row error names another value.
   */
  MIN,
  /** As MIN. */
  MAX
}
