package io.sluice.planner.runtime;

import io.sluice.core.convert.Narrowing;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Exact arithmetic: a result that does not fit is an error, never a wrapped number. */
public final class Arithmetic {
  private static final int MOST_PLACES = 1000;

  private Arithmetic() {}

  public static long plus(long left, long right) {
    long sum = left + right;
    if (((left ^ sum) & (right ^ sum)) < 0) {
      throw Narrowing.overflow(left + " + " + right, DataType.BIGINT);
    }
    return sum;
  }

  public static long minus(long left, long right) {
    long difference = left - right;
    if (((left ^ right) & (left ^ difference)) < 0) {
      throw Narrowing.overflow(left + " - " + right, DataType.BIGINT);
    }
    return difference;
  }

  public static long times(long left, long right) {
    long product = left * right;
    if (Math.multiplyHigh(left, right) != product >> 63) {
      throw Narrowing.overflow(left + " * " + right, DataType.BIGINT);
    }
    return product;
  }

  public static long divide(long left, long right) {
    if (right == 0) {
      throw divisionByZero();
    }
    return right == -1 ? negate(left) : left / right;
  }

  public static long mod(long left, long right) {
    if (right == 0) {
      throw divisionByZero();
    }
    return left % right;
  }

  public static double floatMod(double left, double right) {
    return left % right;
  }

  public static BigDecimal decimal(long value) {
    return BigDecimal.valueOf(value);
  }

  public static BigDecimal decimalDivide(BigDecimal left, BigDecimal right, int scale) {
    if (right.signum() == 0) {
      throw divisionByZero();
    }
    return left.divide(right, scale, RoundingMode.HALF_UP);
  }

  public static long negate(long value) {
    return minus(0, value);
  }

  public static long abs(long value) {
    return value < 0 ? negate(value) : value;
  }

  /** Rounds down before 1970 too, where Calcite rounds towards it. */
  public static long wholeSeconds(long millis) {
    return Math.floorDiv(millis, 1000);
  }

  public static long floorTo(long millis, long unit) {
    return millis - Math.floorMod(millis, unit);
  }

  public static long ceilTo(long millis, long unit) {
    return millis + Math.floorMod(-millis, unit);
  }

  /** The places to round to. More would change no number, and cost a power of ten with as many. */
  public static int places(int wanted) {
    return Math.max(-MOST_PLACES, Math.min(wanted, MOST_PLACES));
  }

  /** ROUND to tens, hundreds and so on. */
  public static long round(long value, long digits) {
    if (digits >= 0) {
      return value;
    }
    BigDecimal rounded =
        BigDecimal.valueOf(value).setScale((int) Math.max(digits, -20), RoundingMode.HALF_UP);
    return Narrowing.wholePart(rounded, DataType.BIGINT);
  }

  private static SluiceException divisionByZero() {
    return new SluiceException(ErrorCode.DIVISION_BY_ZERO, "division by zero");
  }
}
