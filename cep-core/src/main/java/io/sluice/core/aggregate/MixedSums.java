package io.sluice.core.aggregate;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.ObjectColumn;
import org.jspecify.annotations.Nullable;

/** SUM and AVG of a schemaless field, whose values are Longs and Doubles. */
final class MixedSums extends PairedSums<IntegerSums> {
  private final int argument;
  private final boolean average;
  private final IntegerSums integers = first;
  private final FloatSums floats = second;
  private double[] unboxed = {};

  MixedSums(int argument, boolean average) {
    super(new IntegerSums(argument, average), new FloatSums(argument, average));
    this.argument = argument;
    this.average = average;
  }

  @Override
  void add(int slot, Column[] input, int row) {
    add(slot, ((ObjectColumn) input[argument]).get(row));
  }

  @Override
  void addAll(int[] slots, Column[] input, int from, int to) {
    ObjectColumn values = (ObjectColumn) input[argument];
    for (int row = from; row < to; row++) {
      add(slots[row - from], values.get(row));
    }
  }

  /** The doubles are unboxed first, so that their sum can stay in registers. */
  @Override
  void addRun(int slot, Column[] input, int from, int to) {
    ObjectColumn values = (ObjectColumn) input[argument];
    unboxed = unboxed.length < to - from ? new double[to - from] : unboxed;
    int count = 0;
    for (int row = from; row < to; row++) {
      Object value = values.get(row);
      if (value instanceof Double real) {
        unboxed[count++] = real;
      } else {
        add(slot, value);
      }
    }
    floats.addRun(slot, unboxed, null, 0, count);
  }

  private void add(int slot, @Nullable Object value) {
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
