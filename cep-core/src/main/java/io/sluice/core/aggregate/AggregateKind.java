package io.sluice.core.aggregate;

import io.sluice.core.batch.Values;
import io.sluice.core.spi.UserAggregate;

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
  MAX,
  /**
   * This and the next three are FLOAT, with arguments as for SUM. They are NaN if a value is not
   * finite, and the sample forms are NULL for one value.
   */
  VAR_POP,
  VAR_SAMP,
  STDDEV_POP,
  STDDEV_SAMP,
  /** The value of the first event in order of time, even if it is NULL. */
  FIRST_VALUE,
  /** The value of the last event in order of time, even if it is NULL. */
  LAST_VALUE,
  /** {@code FIRST_VALUE ... IGNORE NULLS}. */
  FIRST_NON_NULL,
  /** {@code LAST_VALUE ... IGNORE NULLS}. */
  LAST_NON_NULL,
  /** An ARRAY of the values in order of time, which is empty for none. */
  COLLECT,
  /** A {@link UserAggregate}. */
  USER
}
