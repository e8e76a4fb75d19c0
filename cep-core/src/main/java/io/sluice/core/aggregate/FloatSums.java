package io.sluice.core.aggregate;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.DoubleColumn;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * SUM and AVG of doubles. The sum is exact, so it depends on no order, and a value that is taken
 * out again leaves no trace. Two doubles hold it for all but extreme data: the rounded sum, and the
 * sum of the rounding errors. What they cannot hold spills into an object.
 */
final class FloatSums extends Accumulators {
  private static final int STRIDE = 3;
  private static final int HIGH = 1;
  private static final int LOW = 2;
  private static final long SPILL_BYTES = 200;

  /** No number of values below this can overflow a double. */
  private static final double HUGE = 0x1p900;

  /** NaN counts as both infinities, whose sum it is. */
  private record Spill(BinaryFraction finite, long positiveInfinities, long negativeInfinities) {
    Spill plus(Spill other) {
      return new Spill(
          finite.plus(other.finite),
          positiveInfinities + other.positiveInfinities,
          negativeInfinities + other.negativeInfinities);
    }

    Spill negate() {
      return new Spill(finite.negate(), -positiveInfinities, -negativeInfinities);
    }

    boolean isFinite() {
      return positiveInfinities == 0 && negativeInfinities == 0;
    }
  }

  private final int argument;
  private final boolean average;

  /** For each slot the count and the two parts of the sum. */
  private double[] cells = new double[0];

  private final Map<Integer, Spill> spills = new HashMap<>();

  FloatSums(int argument, boolean average) {
    super(STRIDE * Double.BYTES, Removal.SLIDE);
    this.argument = argument;
    this.average = average;
  }

  @Override
  void grow(int capacity) {
    cells = Arrays.copyOf(cells, STRIDE * capacity);
  }

  @Override
  long heapBytes() {
    return SPILL_BYTES * spills.size();
  }

  @Override
  void add(int slot, Column[] input, int row) {
    DoubleColumn column = (DoubleColumn) input[argument];
    if (!column.isNull(row)) {
      add(slot, column.values()[row]);
    }
  }

  @Override
  void addAll(int[] slots, Column[] input, int from, int to) {
    DoubleColumn column = (DoubleColumn) input[argument];
    double[] values = column.values();
    for (int row = from; row < to; row++) {
      if (!column.isNull(row)) {
        add(slots[row - from], values[row]);
      }
    }
  }

  @Override
  void addRun(int slot, Column[] input, int from, int to) {
    DoubleColumn column = (DoubleColumn) input[argument];
    addRun(slot, column.values(), column.nulls(), from, to);
  }

  void addRun(int slot, double[] values, boolean @Nullable [] nulls, int from, int to) {
    double high = 0;
    double low = 0;
    double lost = 0;
    int count = to - from;
    for (int row = from; row < to; row++) {
      if (nulls != null && nulls[row]) {
        count--;
        continue;
      }
      double sum = high + values[row];
      double error = lostIn(sum, high, values[row]);
      double errors = low + error;
      lost += Math.abs(lostIn(errors, low, error));
      high = sum;
      low = errors;
    }
    // A value that is not finite, or an overflow, has made it NaN.
    if (lost == 0 && Math.abs(high) < HUGE && Math.abs(low) < HUGE) {
      cells[STRIDE * slot] += count;
      addToSum(slot, high);
      addToSum(slot, low);
      return;
    }
    for (int row = from; row < to; row++) {
      if (nulls == null || !nulls[row]) {
        add(slot, values[row]);
      }
    }
  }

  @Override
  void remove(int slot, Column[] input, int row, Accumulators leaving) {
    DoubleColumn column = (DoubleColumn) input[argument];
    if (!column.isNull(row) && Math.abs(column.values()[row]) < HUGE) {
      cells[STRIDE * slot]--;
      addToSum(slot, -column.values()[row]);
    } else {
      super.remove(slot, input, row, leaving);
    }
  }

  void add(int slot, double value) {
    cells[STRIDE * slot]++;
    if (Math.abs(value) < HUGE) {
      addToSum(slot, value);
    } else if (Double.isFinite(value)) {
      spill(slot, new Spill(BinaryFraction.of(value), 0, 0));
    } else {
      spill(slot, new Spill(BinaryFraction.ZERO, value < 0 ? 0 : 1, value > 0 ? 0 : 1));
    }
  }

  void add(int slot, BinaryFraction value) {
    cells[STRIDE * slot]++;
    spill(slot, new Spill(value, 0, 0));
  }

  private void addToSum(int slot, double value) {
    double lost = addTo(STRIDE * slot + LOW, addTo(STRIDE * slot + HIGH, value));
    if (lost != 0) {
      spill(slot, new Spill(BinaryFraction.of(lost), 0, 0));
    }
  }

  /** Returns what rounding lost. */
  private double addTo(int cell, double value) {
    double before = cells[cell];
    double sum = before + value;
    cells[cell] = sum;
    return lostIn(sum, before, value);
  }

  /** Exactly what rounding took from the sum of two values (Knuth's two-sum). */
  private static double lostIn(double sum, double before, double value) {
    double added = sum - before;
    return (before - (sum - added)) + (value - added);
  }

  /** Then moves all it can back into the doubles, so that a slot spills no longer than it must. */
  private void spill(int slot, Spill more) {
    Spill before = spillOf(slot);
    Spill all = before == null ? more : before.plus(more);
    BinaryFraction rest = all.finite.plus(unspilled(slot));
    for (int part = HIGH; part <= LOW; part++) {
      double rounded = rest.dividedBy(1);
      cells[STRIDE * slot + part] = Math.abs(rounded) < HUGE ? rounded : 0;
      rest = rest.plus(BinaryFraction.of(-cells[STRIDE * slot + part]));
    }
    setSpill(
        slot,
        rest.isZero() && all.isFinite()
            ? null
            : new Spill(rest, all.positiveInfinities, all.negativeInfinities));
  }

  private @Nullable Spill spillOf(int slot) {
    return spills.isEmpty() ? null : spills.get(slot);
  }

  private void setSpill(int slot, @Nullable Spill spill) {
    if (spill != null) {
      spills.put(slot, spill);
    } else if (!spills.isEmpty()) {
      spills.remove(slot);
    }
  }

  @Override
  void merge(int slot, Accumulators other, int otherSlot) {
    combine(slot, (FloatSums) other, otherSlot, 1);
  }

  @Override
  void subtract(int slot, Accumulators other, int otherSlot) {
    combine(slot, (FloatSums) other, otherSlot, -1);
  }

  private void combine(int slot, FloatSums other, int otherSlot, int sign) {
    cells[STRIDE * slot] += sign * other.cells[STRIDE * otherSlot];
    addToSum(slot, sign * other.cells[STRIDE * otherSlot + HIGH]);
    double low = other.cells[STRIDE * otherSlot + LOW];
    if (low != 0) {
      addToSum(slot, sign * low);
    }
    Spill spill = other.spillOf(otherSlot);
    if (spill != null) {
      spill(slot, sign > 0 ? spill : spill.negate());
    }
  }

  @Override
  void clear(int slot) {
    cells[STRIDE * slot] = 0;
    cells[STRIDE * slot + HIGH] = 0;
    cells[STRIDE * slot + LOW] = 0;
    setSpill(slot, null);
  }

  long count(int slot) {
    return (long) cells[STRIDE * slot];
  }

  boolean isFinite(int slot) {
    Spill spill = spillOf(slot);
    return spill == null || spill.isFinite();
  }

  /** The sum of the finite values. */
  BinaryFraction exactSum(int slot) {
    Spill spill = spillOf(slot);
    return spill == null ? unspilled(slot) : unspilled(slot).plus(spill.finite);
  }

  private BinaryFraction unspilled(int slot) {
    return BinaryFraction.of(cells[STRIDE * slot + HIGH])
        .plus(BinaryFraction.of(cells[STRIDE * slot + LOW]));
  }

  double sumDividedBy(int slot, double divisor) {
    Spill spill = spillOf(slot);
    if (spill == null) {
      return (cells[STRIDE * slot + HIGH] + cells[STRIDE * slot + LOW]) / divisor;
    }
    if (spill.isFinite()) {
      return exactSum(slot).dividedBy(divisor);
    }
    return (spill.positiveInfinities > 0 ? Double.POSITIVE_INFINITY : 0)
        + (spill.negativeInfinities > 0 ? Double.NEGATIVE_INFINITY : 0);
  }

  @Override
  void result(int slot, ColumnBuilder target, int row) {
    double count = cells[STRIDE * slot];
    if (count == 0) {
      target.setNull(row);
    } else {
      target.setDouble(row, sumDividedBy(slot, average ? count : 1));
    }
  }

  @Override
  void write(int slot, StateWriter state) {
    for (int i = 0; i < STRIDE; i++) {
      state.writeDouble(cells[STRIDE * slot + i]);
    }
    Spill spill = spillOf(slot);
    state.writeBoolean(spill != null);
    if (spill != null) {
      state.writeBytes(spill.finite.mantissa().toByteArray());
      state.writeInt(spill.finite.exponent());
      state.writeLong(spill.positiveInfinities);
      state.writeLong(spill.negativeInfinities);
    }
  }

  @Override
  void read(int slot, StateReader state) {
    for (int i = 0; i < STRIDE; i++) {
      cells[STRIDE * slot + i] = state.readDouble();
    }
    if (state.readBoolean()) {
      BinaryFraction finite = BinaryFraction.of(new BigInteger(state.readBytes()), state.readInt());
      setSpill(slot, new Spill(finite, state.readLong(), state.readLong()));
    }
  }
}
