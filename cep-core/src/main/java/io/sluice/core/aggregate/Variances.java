package io.sluice.core.aggregate;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.DoubleColumn;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import java.math.BigInteger;

/**
 * Variance and standard deviation, from the exact sums of the values and of their squares. Nothing
 * is rounded before the two are subtracted, so a large mean costs no digits.
 */
final class Variances extends PairedSums<FloatSums> {
  /** Within this factor of 1, two doubles hold a square exactly. */
  private static final double ORDINARY = 0x1p400;

  private static final long EXACT_AS_DOUBLE = 1L << 53;

  private final int argument;
  private final boolean sample;
  private final boolean root;
  private final FloatSums sums = first;
  private final FloatSums squares = second;

  Variances(int argument, AggregateKind kind) {
    super(new FloatSums(argument, false), new FloatSums(argument, false));
    this.argument = argument;
    sample = kind == AggregateKind.VAR_SAMP || kind == AggregateKind.STDDEV_SAMP;
    root = kind == AggregateKind.STDDEV_POP || kind == AggregateKind.STDDEV_SAMP;
  }

  @Override
  void add(int slot, Column[] input, int row) {
    Column column = input[argument];
    if (column.isNull(row)) {
      return;
    }
    if (column instanceof DoubleColumn doubles) {
      addReal(slot, doubles.values()[row]);
    } else if (column instanceof LongColumn longs) {
      addWhole(slot, longs.values()[row]);
    } else if (((ObjectColumn) column).values()[row] instanceof Number number) {
      if (number instanceof Long) {
        addWhole(slot, number.longValue());
      } else {
        addReal(slot, number.doubleValue());
      }
    }
  }

  private void addWhole(int slot, long value) {
    if (value > -EXACT_AS_DOUBLE && value < EXACT_AS_DOUBLE) {
      addReal(slot, (double) value);
    } else {
      BinaryFraction exact = BinaryFraction.of(BigInteger.valueOf(value), 0);
      sums.add(slot, exact);
      squares.add(slot, exact.times(exact));
    }
  }

  private void addReal(int slot, double value) {
    sums.add(slot, value);
    if (Math.abs(value) < ORDINARY && Math.abs(value) > 1 / ORDINARY) {
      double square = value * value;
      squares.add(slot, square);
      squares.add(slot, Math.fma(value, value, -square));
    } else if (value != 0 && Double.isFinite(value)) {
      squares.add(slot, BinaryFraction.of(value).times(BinaryFraction.of(value)));
    }
  }

  @Override
  void result(int slot, ColumnBuilder target, int row) {
    double count = (double) sums.count(slot);
    double degrees = sample ? count - 1 : count;
    if (degrees <= 0) {
      target.setNull(row);
    } else if (!sums.isFinite(slot)) {
      target.setDouble(row, Double.NaN);
    } else {
      BinaryFraction sum = sums.exactSum(slot);
      BinaryFraction spread =
          squares.exactSum(slot).times(BinaryFraction.of(count)).plus(sum.times(sum).negate());
      target.setDouble(
          row, root ? spread.rootOfQuotient(count * degrees) : spread.dividedBy(count * degrees));
    }
  }
}
