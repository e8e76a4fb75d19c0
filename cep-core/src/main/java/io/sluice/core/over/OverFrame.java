package io.sluice.core.over;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.text.Units;
import java.io.Serializable;

/**
 * The events that an OVER aggregate sees: from {@code from} PRECEDING to {@code to} PRECEDING, both
 * included, where 0 is the CURRENT ROW.
 *
 * @param range if true the two are milliseconds, and events that start together see the same; if
 *     false they count rows
 * @param from may be {@link #UNBOUNDED}
 */
public record OverFrame(boolean range, long from, long to) implements Serializable {
  public static final long UNBOUNDED = Long.MAX_VALUE;

  public OverFrame {
    if (to < 0 || from < to) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "A frame on a stream must start no later than it ends, and end at CURRENT ROW or before");
    }
  }

  /** {@code ROWS from PRECEDING}. */
  public static OverFrame rows(long from) {
    return new OverFrame(false, from, 0);
  }

  /** {@code RANGE from PRECEDING}. */
  public static OverFrame range(long from) {
    return new OverFrame(true, from, 0);
  }

  String explain() {
    return (range ? "RANGE " : "ROWS ") + explain(from) + " to " + explain(to);
  }

  private String explain(long bound) {
    if (bound == 0) {
      return "CURRENT ROW";
    }
    String distance = range ? Units.DURATION.format(bound) : Long.toString(bound);
    return (bound == UNBOUNDED ? "UNBOUNDED" : distance) + " PRECEDING";
  }
}
