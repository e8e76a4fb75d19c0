package io.sluice.core.aggregate;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;

/** SUM and AVG of DECIMAL values. */
final class DecimalSums extends Accumulators {
  private final int argument;
  private final boolean average;
  private final DataType resultType;
  private long[] counts = new long[0];
  private BigDecimal[] sums = new BigDecimal[0];

  DecimalSums(int argument, boolean average, DataType resultType) {
    super(Long.BYTES + (int) ValueSizes.estimate(BigDecimal.ZERO), Removal.SUBTRACT);
    this.argument = argument;
    this.average = average;
    this.resultType = resultType;
  }

  @Override
  void grow(int capacity) {
    sums = Arrays.copyOf(sums, capacity);
    Arrays.fill(sums, counts.length, capacity, BigDecimal.ZERO);
    counts = Arrays.copyOf(counts, capacity);
  }

  @Override
  void add(int slot, Column[] input, int row) {
    if (((ObjectColumn) input[argument]).values()[row] instanceof BigDecimal value) {
      counts[slot]++;
      sums[slot] = sums[slot].add(value);
    }
  }

  @Override
  void merge(int slot, Accumulators other, int otherSlot) {
    counts[slot] += ((DecimalSums) other).counts[otherSlot];
    sums[slot] = sums[slot].add(((DecimalSums) other).sums[otherSlot]);
  }

  @Override
  void subtract(int slot, Accumulators other, int otherSlot) {
    counts[slot] -= ((DecimalSums) other).counts[otherSlot];
    sums[slot] = sums[slot].subtract(((DecimalSums) other).sums[otherSlot]);
  }

  @Override
  void clear(int slot) {
    counts[slot] = 0;
    sums[slot] = BigDecimal.ZERO;
  }

  @Override
  void result(int slot, ColumnBuilder target, int row) {
    if (counts[slot] == 0) {
      target.setNull(row);
      return;
    }
    BigDecimal divisor = BigDecimal.valueOf(average ? counts[slot] : 1);
    BigDecimal result = sums[slot].divide(divisor, resultType.scale(), RoundingMode.HALF_UP);
    if (result.precision() > resultType.precision()) {
      throw new SluiceException(
          ErrorCode.NUMERIC_OVERFLOW,
          "The result %s overflows %s; cast the argument to FLOAT"
              .formatted(result.toPlainString(), resultType));
    }
    target.setObject(row, result);
  }

  @Override
  void write(int slot, StateWriter state) {
    state.writeLong(counts[slot]);
    state.writeValue(sums[slot]);
  }

  @Override
  void read(int slot, StateReader state) {
    counts[slot] = state.readLong();
    sums[slot] = (BigDecimal) requireNonNull(state.readValue());
  }
}
