package io.sluice.core.aggregate;

import java.math.BigInteger;

/** A number that is exactly {@code mantissa * 2^exponent}, as every finite double is. */
record BinaryFraction(BigInteger mantissa, int exponent) {
  static final BinaryFraction ZERO = new BinaryFraction(BigInteger.ZERO, 0);

  private static final int FRACTION_BITS = 52;

  /** More than a double has, so that a last bit can stand for all that were cut off. */
  private static final int KEPT_BITS = 62;

  static BinaryFraction of(double finite) {
    int exponent = Math.getExponent(finite) - FRACTION_BITS;
    return of(BigInteger.valueOf((long) Math.scalb(finite, -exponent)), exponent);
  }

  static BinaryFraction of(BigInteger mantissa, int exponent) {
    int zeros = mantissa.getLowestSetBit();
    return zeros < 0 ? ZERO : new BinaryFraction(mantissa.shiftRight(zeros), exponent + zeros);
  }

  boolean isZero() {
    return mantissa.signum() == 0;
  }

  BinaryFraction plus(BinaryFraction other) {
    int lower = Math.min(exponent, other.exponent);
    return of(
        mantissa.shiftLeft(exponent - lower).add(other.mantissa.shiftLeft(other.exponent - lower)),
        lower);
  }

  BinaryFraction times(BinaryFraction other) {
    return of(mantissa.multiply(other.mantissa), exponent + other.exponent);
  }

  /**
   * The square root of this over the divisor, which may fit a double where the quotient does not.
   */
  double rootOfQuotient(double divisor) {
    int half = (mantissa.bitLength() + exponent) / 2;
    double scaled = new BinaryFraction(mantissa, exponent - 2 * half).dividedBy(divisor);
    return Math.scalb(Math.sqrt(scaled), half);
  }

  BinaryFraction negate() {
    return new BinaryFraction(mantissa.negate(), exponent);
  }

  /** Rounds to the precision of a double and then divides, with no overflow in between. */
  double dividedBy(double divisor) {
    BigInteger magnitude = mantissa.abs();
    int cut = Math.max(0, magnitude.bitLength() - KEPT_BITS);
    long kept = magnitude.shiftRight(cut).longValue() | (cut > 0 ? 1 : 0);
    return Math.scalb(mantissa.signum() * (double) kept / divisor, exponent + cut);
  }
}
