package io.sluice.planner.fragment;

import java.io.Serializable;
import java.math.BigDecimal;
import java.util.List;

/**
 * Conditions that are tested in turn. If all begin as {@code a = 1 AND b = 'x'} does, with the same
 * {@code tested} values and keys of the same kinds, only those whose keys match need be.
 *
 * @param keys for each tested value, each condition's {@link #key}
 * @param onlyKeys whether the conditions test nothing else
 */
public record Alternatives(
    List<Integer> conditions, List<Integer> tested, List<List<Object>> keys, boolean onlyKeys)
    implements Serializable {

  /** Among values of one {@link #kind}, these are equal where the values are. */
  public static Object key(Object value) {
    if (value instanceof Double real && real == (double) real.longValue() && real < 0x1p63) {
      return real.longValue();
    }
    return value instanceof BigDecimal decimal ? decimal.stripTrailingZeros() : value;
  }

  public static Class<?> kind(Object value) {
    return value instanceof Long ? Double.class : value.getClass();
  }
}
