package io.sluice.core.aggregate;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.ObjectColumn;

/** SUM and AVG of a schemaless field, whose values are Longs and Doubles. */
final class MixedSums extends PairedSums<IntegerSums> {
  private final int argument;
  private final boolean average;
  private final IntegerSums integers = first;
  private final FloatSums floats = second;

  MixedSums(int argument, boolean average) {
    super(new IntegerSums(argument, average), new FloatSums(argument, average));
    this.argument = argument;
    this.average = average;
  }

  @Override
  void add(int slot, Column[] input, int row) {
    Object value = ((ObjectColumn) input[argument]).values()[row];
    if (value instanceof Long whole) {
      integers.add(slot, whole);
    } else if (value != null) {
      floats.add(slot, (Double) value);
    }
  }

  @Override
  void result(int slot, ColumnBuilder target, int row) {
    long count = integers.count(slot) + floats.count(slot);
    if (count == 0) {
      target.setNull(row);
    } else if (average) {
      target.setDouble(row, sumDividedBy(slot, (double) count));
    } else if (floats.count(slot) == 0) {
      target.setObject(row, integers.sum(slot));
    } else {
      target.setObject(row, sumDividedBy(slot, 1));
    }
  }

  private double sumDividedBy(int slot, double divisor) {
    return integers.count(slot) == 0 || !floats.isFinite(slot)
        ? floats.sumDividedBy(slot, divisor)
        : BinaryFraction.of(integers.exactSum(slot), 0)
            .plus(floats.exactSum(slot))
            .dividedBy(divisor);
  }
}
