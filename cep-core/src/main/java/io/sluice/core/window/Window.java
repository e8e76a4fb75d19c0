package io.sluice.core.window;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.text.Units;
import java.io.Serializable;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** How a stream is cut into windows. Durations are in milliseconds. */
public sealed interface Window extends Serializable {
  /** The window as {@code EXPLAIN} shows it. */
  String explain();

  /**
   * Windows {@code [start, start + size)} that follow one another, one of which starts at {@code
   * offset} after the epoch. Each closes when the CTI reaches its end. If the size is whole days,
   * all this is measured on the clocks of {@code zone}, so days start at local midnight.
   */
  record Tumble(long size, long offset, ZoneId zone) implements Window {
    public Tumble {
      requirePositive(size, "size");
    }

    public Tumble(long size, long offset) {
      this(size, offset, ZoneOffset.UTC);
    }

    @Override
    public String explain() {
      return "TUMBLE(" + Units.DURATION.format(size) + explainOffset(offset) + ")";
    }
  }

  private static void requirePositive(long value, String name) {
    if (value <= 0 || value > Grid.LONGEST) {
      throw new SluiceException(
          ErrorCode.INVALID_QUERY,
          "A window's %s must be between 1 and %d, not %d".formatted(name, Grid.LONGEST, value));
    }
  }

  private static String explainOffset(long offset) {
    return offset == 0 ? "" : ", offset " + Units.DURATION.format(offset);
  }
}
