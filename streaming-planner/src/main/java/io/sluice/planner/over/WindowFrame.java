package io.sluice.planner.over;

import java.io.Serializable;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * The rows that an OVER function sees. A bound is a distance from the current row, negative for
 * PRECEDING, and null for UNBOUNDED.
 *
 * @param range whether distances are in the values of the order, and not in rows
 */
public record WindowFrame(
    boolean range, @Nullable BigDecimal from, @Nullable BigDecimal to, Exclusion exclusion)
    implements Serializable {
  /** SQL's default: up to the last row that sorts like the current one. */
  public static final WindowFrame DEFAULT =
      new WindowFrame(true, null, BigDecimal.ZERO, Exclusion.NO_OTHERS);

  public static final WindowFrame ROWS_SO_FAR =
      new WindowFrame(false, null, BigDecimal.ZERO, Exclusion.NO_OTHERS);

  /** What EXCLUDE takes out. */
  public enum Exclusion {
    NO_OTHERS,
    CURRENT_ROW,
    GROUP,
    TIES
  }

  /** Whether it computes with the values of the order, which must then be one number or time. */
  public boolean measuresValues() {
    return range && ((from != null && from.signum() != 0) || (to != null && to.signum() != 0));
  }
}
