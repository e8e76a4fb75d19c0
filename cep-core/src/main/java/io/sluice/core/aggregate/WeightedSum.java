package io.sluice.core.aggregate;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.math.BigDecimal;
import java.math.BigInteger;

/**
 * An exact sum of multiples of numbers, which is therefore the same in any order. A DECIMAL counts
 * as its unscaled value, so all must have one scale.
 */
public final class WeightedSum {
  public static final WeightedSum ZERO = new WeightedSum(BinaryFraction.ZERO, 0);

  private final BinaryFraction finite;

  /** The sum of the infinities and NaNs. */
  private final double others;

  private WeightedSum(BinaryFraction finite, double others) {
    this.finite = finite;
    this.others = others;
  }

  public static WeightedSum read(StateReader state) {
    return new WeightedSum(
        new BinaryFraction(new BigInteger(state.readBytes()), state.readInt()), state.readDouble());
  }

  public void write(StateWriter state) {
    state.writeBytes(finite.mantissa().toByteArray());
    state.writeInt(finite.exponent());
    state.writeDouble(Double.isNaN(others) ? Double.NaN : others);
  }

  public WeightedSum plus(Number value, long weight) {
    if (weight == 0) {
      return this;
    }
    if (value instanceof Double number && !Double.isFinite(number)) {
      return new WeightedSum(finite, others + number * weight);
    }
    BinaryFraction factor = new BinaryFraction(BigInteger.valueOf(weight), 0);
    return new WeightedSum(finite.plus(exact(value).times(factor)), others);
  }

  public WeightedSum plus(WeightedSum other) {
    return other.finite.isZero() && other.others == 0
        ? this
        : new WeightedSum(finite.plus(other.finite), others + other.others);
  }

  /** A second step makes up for the first one's rounding, so equal values average to themselves. */
  public double dividedBy(long divisor) {
    double rough = others + finite.dividedBy((double) divisor);
    return Double.isFinite(rough)
        ? rough + plus(rough, -divisor).finite.dividedBy((double) divisor)
        : rough;
  }

  /** For a sum of whole numbers or DECIMALs. */
  public BigDecimal toDecimal(int scale) {
    return new BigDecimal(finite.mantissa().shiftLeft(finite.exponent()), scale);
  }

  private static BinaryFraction exact(Number value) {
    if (value instanceof Double number) {
      return BinaryFraction.of(number);
    }
    return BinaryFraction.of(
        value instanceof BigDecimal decimal
            ? decimal.unscaledValue()
            : BigInteger.valueOf(value.longValue()),
        0);
  }
}
