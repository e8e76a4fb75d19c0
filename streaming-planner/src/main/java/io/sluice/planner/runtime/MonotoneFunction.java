package io.sluice.planner.runtime;

import com.google.common.math.LongMath;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.Values;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.runtime.ColumnCondition.Comparison.Side;
import java.io.Serializable;
import java.util.List;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A compiled function of one whole number or time that never falls as that grows, such as {@code
 * FLOOR(ts TO HOUR)}. It is inverted by bisection, so the bounds follow from the very code that the
 * filter runs. It may fail only towards the ends of the domain.
 *
 * @param argument the column's type. Of ANY, the function is monotone on numbers.
 * @param least with {@code greatest}, the arguments to search among
 * @param truncates whether the first thing that it does to an ANY is to drop its fraction
 */
public record MonotoneFunction(
    ProgramSource program,
    DataType argument,
    DataType result,
    long least,
    long greatest,
    boolean truncates)
    implements Serializable {
  /** The whole numbers that are on a side of any number. */
  static ValueRange wholeNumbers(Side side, Object bound) {
    if (bound instanceof Long whole && whole != Long.MIN_VALUE && whole != Long.MAX_VALUE) {
      return ValueRange.between(
          side.hasLow() ? whole + (side == Side.ABOVE ? 1 : 0) : null,
          side.hasHigh() ? whole - (side == Side.BELOW ? 1 : 0) : null);
    }
    return search(value -> value, Long.MIN_VALUE, Long.MAX_VALUE, side, bound);
  }

  /** The arguments for which its result is on a side of the bound. */
  ValueRange preimage(Side side, Object bound, List<Object> runValues) {
    RowProgram loop = program.compile(runValues);
    if (apply(loop, 0) == null) {
      return ValueRange.NOT_NULL;
    }
    ValueRange whole = search(value -> apply(loop, value), least, greatest, side, bound);
    if (argument.kind() != TypeKind.ANY) {
      return whole;
    }
    // The fractions next to the whole numbers that pass may pass too.
    return ValueRange.between(
        whole.low() instanceof Long low
            ? LongMath.saturatedSubtract(low, truncates && low > 0 ? 0 : 1)
            : null,
        whole.high() instanceof Long high ? LongMath.saturatedAdd(high, 1) : null);
  }

  /** Null if it fails. */
  private @Nullable Object apply(RowProgram loop, long value) {
    Column[] input = {
      argument.kind() == TypeKind.ANY
          ? new ObjectColumn(new Object[] {value}, null)
          : new LongColumn(new long[] {value}, null)
    };
    ColumnBuilder[] output = {new ColumnBuilder(result, 1)};
    int count = loop.run(input, new long[1], 1, output, new int[1], (row, failure) -> {});
    return count == 0 ? null : output[0].build().box(0, result);
  }

  /** A bound at an end of the domain is left open, as a column may hold values beyond it. */
  private static ValueRange search(
      LongFunction<@Nullable Object> function, long least, long greatest, Side side, Object bound) {
    long low = side.hasLow() ? first(function, least, greatest, bound, side == Side.ABOVE) : least;
    long end =
        side.hasHigh() ? first(function, least, greatest, bound, side != Side.BELOW) : greatest;
    return ValueRange.between(
        low == least ? null : low, end == greatest ? null : Math.max(end, least + 1) - 1);
  }

  /** The first argument whose result reaches the bound, or is beyond it; else the greatest. */
  private static long first(
      LongFunction<@Nullable Object> function,
      long least,
      long greatest,
      Object bound,
      boolean beyond) {
    long from = least;
    long to = greatest;
    while (from < to) {
      long middle = LongMath.mean(from, to);
      Object value = function.apply(middle);
      if (value == null ? middle > 0 : Values.compare(value, bound) >= (beyond ? 1 : 0)) {
        to = middle;
      } else {
        from = middle + 1;
      }
    }
    return from;
  }
}
