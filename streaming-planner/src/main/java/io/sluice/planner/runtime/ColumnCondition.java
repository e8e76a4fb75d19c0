package io.sluice.planner.runtime;

import io.sluice.core.batch.ColumnStorage;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a filter asks of one column. Its range is worked out for each run, whose values it may use.
 */
public sealed interface ColumnCondition extends Serializable {
  /** Has every value for which the condition is true. */
  ValueRange range(List<Object> runValues);

  /** IS NOT NULL. */
  record NotNull() implements ColumnCondition {
    @Override
    public ValueRange range(List<Object> runValues) {
      return ValueRange.NOT_NULL;
    }
  }

  /** OR. */
  record AnyOf(List<ColumnCondition> alternatives) implements ColumnCondition {
    @Override
    public ValueRange range(List<Object> runValues) {
      return ValueRange.union(alternatives.stream().map(one -> one.range(runValues)).toList());
    }
  }

  /** AND. */
  record AllOf(List<ColumnCondition> parts) implements ColumnCondition {
    @Override
    public ValueRange range(List<Object> runValues) {
      return parts.stream()
          .map(one -> one.range(runValues))
          .reduce(ValueRange.NOT_NULL, ValueRange::intersect);
    }
  }

  /** LIKE with no ESCAPE. The pattern is a text or a {@link RunValue}. */
  record Like(Object pattern) implements ColumnCondition {
    @Override
    public ValueRange range(List<Object> runValues) {
      String text = (String) RunValue.resolve(pattern, runValues);
      int end = 0;
      while (end < text.length()
          && "%_".indexOf(text.charAt(end)) < 0
          && text.charAt(end) < Character.MIN_SURROGATE - 1) {
        end++;
      }
      if (end == text.length()) {
        return ValueRange.between(text, text);
      }
      return end == 0
          ? ValueRange.NOT_NULL
          : ValueRange.between(
              text.substring(0, end),
              text.substring(0, end - 1) + (char) (text.charAt(end - 1) + 1));
    }
  }

  /**
   * The column, or a function of it, compared with a bound.
   *
   * @param type the column's
   * @param bound a boxed value or a {@link RunValue}
   * @param rounded whether a fraction is compared as the nearest FLOAT
   */
  record Comparison(
      DataType type, @Nullable MonotoneFunction function, boolean rounded, Side side, Object bound)
      implements ColumnCondition {
    /** Where the values that pass are, seen from the bound. */
    public enum Side {
      BELOW,
      UP_TO,
      AT,
      FROM,
      ABOVE;

      boolean hasLow() {
        return this != BELOW && this != UP_TO;
      }

      boolean hasHigh() {
        return this != ABOVE && this != FROM;
      }
    }

    @Override
    public ValueRange range(List<Object> runValues) {
      Object value = RunValue.resolve(bound, runValues);
      if (!isOrdered(value)) {
        return side == Side.AT && !(value instanceof Number)
            ? ValueRange.between(value, value)
            : ValueRange.NOT_NULL;
      }
      if (function != null) {
        return function.preimage(side, value, runValues);
      }
      if (ColumnStorage.of(type) == ColumnStorage.LONG) {
        return MonotoneFunction.wholeNumbers(side, value);
      }
      return ValueRange.between(
          side.hasLow() ? low(value) : null, side.hasHigh() ? high(value) : null);
    }

    /** Comparisons order text by UTF-16 units, and tests by code points. */
    private static boolean isOrdered(Object value) {
      return value instanceof String text
          ? text.chars().allMatch(unit -> unit < Character.MIN_SURROGATE)
          : value instanceof Number number && !Double.isNaN(number.doubleValue());
    }

    private Object low(Object value) {
      if (rounded) {
        return Math.nextDown((Double) value);
      }
      if (side != Side.ABOVE || type.kind() == TypeKind.ANY) {
        return value;
      }
      return value instanceof Double real
          ? (Object) Math.nextUp(real)
          : step(value, RoundingMode.FLOOR, 1);
    }

    private Object high(Object value) {
      if (rounded) {
        return Math.nextUp((Double) value);
      }
      if (side != Side.BELOW || type.kind() == TypeKind.ANY) {
        return value;
      }
      return value instanceof Double real
          ? (Object) Math.nextDown(real)
          : step(value, RoundingMode.CEILING, -1);
    }

    /** The next decimal that the column can hold. */
    private Object step(Object value, RoundingMode back, int direction) {
      return value instanceof BigDecimal decimal
          ? decimal.setScale(type.scale(), back).add(BigDecimal.valueOf(direction, type.scale()))
          : value;
    }
  }
}
