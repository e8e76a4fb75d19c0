package io.sluice.core.aggregate;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/** SUM and AVG of a schemaless field, whose values are Longs and Doubles. */
final class MixedSums extends Accumulators {
  private final int argument;
  private final boolean average;
  private final IntegerSums integers;
  private final FloatSums floats;

  MixedSums(int argument, boolean average) {
    this.argument = argument;
    this.average = average;
    integers = new IntegerSums(argument, average);
    floats = new FloatSums(argument, average);
  }

  @Override
  void grow(int capacity) {
    integers.grow(capacity);
    floats.grow(capacity);
  }

  @Override
  int bytesPerSlot() {
    return integers.bytesPerSlot() + floats.bytesPerSlot();
  }

  @Override
  long heapBytes() {
    return floats.heapBytes();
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
  void merge(int slot, Accumulators other, int otherSlot) {
    integers.merge(slot, ((MixedSums) other).integers, otherSlot);
    floats.merge(slot, ((MixedSums) other).floats, otherSlot);
  }

  @Override
  boolean subtracts() {
    return true;
  }

  @Override
  void subtract(int slot, Accumulators other, int otherSlot) {
    integers.subtract(slot, ((MixedSums) other).integers, otherSlot);
    floats.subtract(slot, ((MixedSums) other).floats, otherSlot);
  }

  @Override
  void clear(int slot) {
    integers.clear(slot);
    floats.clear(slot);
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

  @Override
  void write(int slot, StateWriter state) {
    integers.write(slot, state);
    floats.write(slot, state);
  }

  @Override
  void read(int slot, StateReader state) {
    integers.read(slot, state);
    floats.read(slot, state);
  }
}
