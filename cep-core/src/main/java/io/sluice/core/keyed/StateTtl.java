package io.sluice.core.keyed;

import io.sluice.core.text.Units;

/**
 * STATE_TTL: a key is forgotten, and no row says so, once the stream's time is that far past its
 * last event. The stream's time is the CTI, or the latest start that the operator has taken if that
 * is later, since a batch carries only its last CTI and batching must not show.
 */
public final class StateTtl {
  /** Keys are never forgotten. */
  public static final long FOREVER = Long.MAX_VALUE;

  private StateTtl() {}

  /** What {@code EXPLAIN} adds to the line of an operator with this TTL. */
  public static String explain(long ttl) {
    return ttl == FOREVER ? "" : ", TTL " + Units.DURATION.format(ttl);
  }
}
