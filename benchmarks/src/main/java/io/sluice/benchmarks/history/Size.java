package io.sluice.benchmarks.history;

import io.sluice.benchmarks.harness.Scale;

/** The length of the usual history. The other lengths are multiples of it. */
public final class Size {
  /** The system property that replaces the usual number of events. */
  public static final String PROPERTY = "history.events";

  /** With fewer events, some queries have no rows to compare. */
  public static final long LEAST = 30_000;

  private Size() {}

  static long events(Scale scale) {
    return scale == Scale.CHECK ? LEAST : Long.getLong(PROPERTY, 5_000_000);
  }
}
