package io.sluice.planner.runtime;

import io.sluice.core.batch.RowMemory;
import io.sluice.core.batch.Values;
import io.sluice.core.window.Months;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;

/** Numbers and times at even steps. */
public final class Series {
  /** A boxed number and the reference to it. */
  private static final long BYTES_PER_ELEMENT = 20;

  private Series() {}

  /** From start to stop, both included. It is empty if the step leads away from stop. */
  public static List<?> of(long start, long stop, long step) {
    return elements(count(start, stop, step), index -> start + index * step);
  }

  /** In steps of one, up or down. */
  public static List<?> between(long start, long stop) {
    return of(start, stop, start <= stop ? 1 : -1);
  }

  /** Each is counted from the start, so that a short month does not move the later ones. */
  public static List<?> ofMonths(long start, long stop, long months) {
    long last = months < 0 ? Months.between(start, stop - 1) + 1 : Months.between(start, stop);
    return elements(count(0, last, months), index -> Months.plus(start, index * months));
  }

  /** The last time at or before the given one that is a whole number of strides from the origin. */
  public static long bin(long time, long stride, long origin) {
    return binStart(time - Math.floorMod(time - origin, stride));
  }

  /** As {@link #bin}. The bins start at the times that {@link #ofMonths} gives from the origin. */
  public static long binOfMonths(long time, long months, long origin) {
    return binStart(Months.floor(time, months, origin));
  }

  private static long binStart(long start) {
    if (start < Values.FIRST_INSTANT) {
      throw DynamicValues.misfit("DATE_BIN would give a time before the year 1");
    }
    return start;
  }

  private static long count(long start, long stop, long step) {
    if (step == 0) {
      throw DynamicValues.misfit("the step of a series cannot be 0");
    }
    if (step > 0 ? start > stop : start < stop) {
      return 0;
    }
    // The distance may need all 64 bits.
    long steps =
        step > 0
            ? Long.divideUnsigned(stop - start, step)
            : Long.divideUnsigned(start - stop, -step);
    return steps < 0 || steps > Integer.MAX_VALUE ? Integer.MAX_VALUE : steps + 1;
  }

  private static List<?> elements(long count, LongUnaryOperator element) {
    RowMemory.reserve(count * BYTES_PER_ELEMENT);
    List<Long> elements = new ArrayList<>((int) count);
    for (long index = 0; index < count; index++) {
      elements.add(element.applyAsLong(index));
    }
    return elements;
  }
}
