package io.sluice.core.convert;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** The ranges of the numeric types, and how a query fits a number into one: it never wraps. */
public final class Narrowing {
  private static final int LONG_DIGITS = 19;

  private Narrowing() {}

  /** Whether the kind is one of whole numbers that has room for this one. */
  public static boolean fits(long number, TypeKind kind) {
    return switch (kind) {
      case TINYINT -> number == (byte) number;
      case SMALLINT -> number == (short) number;
      case INTEGER -> number == (int) number;
      default -> kind == TypeKind.BIGINT;
    };
  }

  /** Whether a BIGINT has room for the whole part. The exponent may be huge. */
  static boolean fitsLong(BigDecimal number) {
    return wholeDigits(number) <= LONG_DIGITS && number.toBigInteger().bitLength() < Long.SIZE;
  }

  static long wholeDigits(BigDecimal number) {
    return (long) number.precision() - number.scale();
  }

  /** Checks that a whole number is within a narrower type. */
  public static long fit(long value, DataType type) {
    if (!fits(value, type.kind())) {
      throw overflow(value, type);
    }
    return value;
  }

  /** Rounds to a DECIMAL's scale and checks its precision. */
  public static BigDecimal fitDecimal(BigDecimal value, DataType type) {
    if (value.scale() == type.scale() && value.precision() <= type.precision()) {
      return value;
    }
    // Judged before rounding too, since scaling 1e999999999 would take very long.
    long wholeDigits = wholeDigits(value);
    if (value.signum() == 0 || wholeDigits < -type.scale()) {
      return BigDecimal.ZERO.setScale(type.scale());
    }
    if (wholeDigits <= type.precision() - type.scale()) {
      BigDecimal scaled = value.setScale(type.scale(), RoundingMode.HALF_UP);
      if (scaled.precision() <= type.precision()) {
        return scaled;
      }
    }
    throw overflow(value, type);
  }

  /** Drops the fraction. The type is the one to name if no long has room for the rest. */
  public static long wholePart(BigDecimal value, DataType type) {
    if (value.signum() == 0 || wholeDigits(value) <= 0) {
      return 0;
    }
    if (!fitsLong(value)) {
      throw overflow(value, type);
    }
    return value.longValue();
  }

  public static SluiceException overflow(Object value, DataType type) {
    return new SluiceException(
        ErrorCode.NUMERIC_OVERFLOW, "numeric overflow: " + value + " does not fit " + type);
  }
}
