package io.sluice.core.aggregate;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.math.BigInteger;
import java.util.Arrays;

/** SUM and AVG of whole numbers, in 128 bits, so that only a final result can overflow. */
final class IntegerSums extends Accumulators {
  private static final int STRIDE = 3;
  private static final int LOW = 1;
  private static final int WRAPS = 2;

  private final int argument;
  private final boolean average;

  /** For each slot the count, the sum as it wraps around, and how many times 2^64 that lacks. */
  private long[] cells = new long[0];

  IntegerSums(int argument, boolean average) {
    super(STRIDE * Long.BYTES, Removal.SLIDE);
    this.argument = argument;
    this.average = average;
  }

  @Override
  void grow(int capacity) {
    cells = Arrays.copyOf(cells, STRIDE * capacity);
  }

  @Override
  void add(int slot, Column[] input, int row) {
    LongColumn column = (LongColumn) input[argument];
    if (!column.isNull(row)) {
      add(slot, column.values()[row]);
    }
  }

  @Override
  void addAll(int[] slots, Column[] input, int from, int to) {
    LongColumn column = (LongColumn) input[argument];
    long[] values = column.values();
    for (int row = from; row < to; row++) {
      if (!column.isNull(row)) {
        add(slots[row - from], values[row]);
      }
    }
  }

  @Override
  void addRun(int slot, Column[] input, int from, int to) {
    LongColumn column = (LongColumn) input[argument];
    if (column.nulls() == null) {
      long[] values = column.values();
      long sum = 0;
      long beyondInt = 0;
      for (int row = from; row < to; row++) {
        sum += values[row];
        beyondInt |= values[row] - Integer.MIN_VALUE;
      }
      // As many ints as an array has cannot overflow a long.
      if (beyondInt >>> Integer.SIZE == 0) {
        cells[STRIDE * slot] += to - from;
        addToSum(STRIDE * slot, sum);
        return;
      }
    }
    super.addRun(slot, input, from, to);
  }

  @Override
  void remove(int slot, Column[] input, int row, Accumulators leaving) {
    LongColumn column = (LongColumn) input[argument];
    if (!column.isNull(row)) {
      cells[STRIDE * slot]--;
      subtractFromSum(STRIDE * slot, column.values()[row]);
    }
  }

  void add(int slot, long value) {
    cells[STRIDE * slot]++;
    addToSum(STRIDE * slot, value);
  }

  private void addToSum(int cell, long value) {
    long before = cells[cell + LOW];
    long sum = before + value;
    cells[cell + LOW] = sum;
    if (((before ^ sum) & (value ^ sum)) < 0) {
      cells[cell + WRAPS] += Long.signum(value);
    }
  }

  @Override
  void merge(int slot, Accumulators other, int otherSlot) {
    long[] source = ((IntegerSums) other).cells;
    cells[STRIDE * slot] += source[STRIDE * otherSlot];
    cells[STRIDE * slot + WRAPS] += source[STRIDE * otherSlot + WRAPS];
    addToSum(STRIDE * slot, source[STRIDE * otherSlot + LOW]);
  }

  @Override
  void subtract(int slot, Accumulators other, int otherSlot) {
    long[] source = ((IntegerSums) other).cells;
    cells[STRIDE * slot] -= source[STRIDE * otherSlot];
    cells[STRIDE * slot + WRAPS] -= source[STRIDE * otherSlot + WRAPS];
    subtractFromSum(STRIDE * slot, source[STRIDE * otherSlot + LOW]);
  }

  private void subtractFromSum(int cell, long value) {
    long before = cells[cell + LOW];
    long rest = before - value;
    cells[cell + LOW] = rest;
    if (((before ^ value) & (before ^ rest)) < 0) {
      cells[cell + WRAPS] -= Long.signum(value);
    }
  }

  @Override
  void clear(int slot) {
    cells[STRIDE * slot] = 0;
    cells[STRIDE * slot + LOW] = 0;
    cells[STRIDE * slot + WRAPS] = 0;
  }

  long count(int slot) {
    return cells[STRIDE * slot];
  }

  BigInteger exactSum(int slot) {
    return BigInteger.valueOf(cells[STRIDE * slot + WRAPS])
        .shiftLeft(Long.SIZE)
        .add(BigInteger.valueOf(cells[STRIDE * slot + LOW]));
  }

  long sum(int slot) {
    if (cells[STRIDE * slot + WRAPS] != 0) {
      throw new SluiceException(
          ErrorCode.NUMERIC_OVERFLOW,
          "The sum %s overflows BIGINT; cast the argument to DECIMAL or FLOAT"
              .formatted(exactSum(slot)));
    }
    return cells[STRIDE * slot + LOW];
  }

  double mean(int slot) {
    return (cells[STRIDE * slot + WRAPS] == 0 ? (double) sum(slot) : exactSum(slot).doubleValue())
        / (double) count(slot);
  }

  @Override
  void result(int slot, ColumnBuilder target, int row) {
    if (count(slot) == 0) {
      target.setNull(row);
    } else if (average) {
      target.setDouble(row, mean(slot));
    } else {
      target.setLong(row, sum(slot));
    }
  }

  @Override
  void write(int slot, StateWriter state) {
    for (int i = 0; i < STRIDE; i++) {
      state.writeLong(cells[STRIDE * slot + i]);
    }
  }

  @Override
  void read(int slot, StateReader state) {
    for (int i = 0; i < STRIDE; i++) {
      cells[STRIDE * slot + i] = state.readLong();
    }
  }
}
