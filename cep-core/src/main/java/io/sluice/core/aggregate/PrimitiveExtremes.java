package io.sluice.core.aggregate;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.DoubleColumn;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;

/** MIN and MAX of longs and doubles. Each value becomes a long score, and the highest is kept. */
final class PrimitiveExtremes extends Accumulators {
  private final int argument;
  private final boolean doubles;

  /** All ones for MIN, where it reverses the order. */
  private final long flip;

  private long[] scores = new long[0];
  private boolean[] present = new boolean[0];

  PrimitiveExtremes(int argument, boolean greatest, boolean doubles) {
    super(Long.BYTES + 1, Removal.MERGE_TOTALS);
    this.argument = argument;
    this.doubles = doubles;
    flip = greatest ? 0 : -1;
  }

  @Override
  void grow(int capacity) {
    scores = Arrays.copyOf(scores, capacity);
    Arrays.fill(scores, present.length, capacity, Long.MIN_VALUE);
    present = Arrays.copyOf(present, capacity);
  }

  @Override
  void add(int slot, Column[] input, int row) {
    Column column = input[argument];
    if (!column.isNull(row)) {
      keep(
          slot,
          column instanceof DoubleColumn reals
              ? ordered(reals.values()[row])
              : ((LongColumn) column).values()[row]);
    }
  }

  @Override
  void addAll(int[] slots, Column[] input, int from, int to) {
    boolean[] nulls = input[argument].nulls();
    if (input[argument] instanceof DoubleColumn reals) {
      double[] values = reals.values();
      for (int row = from; row < to; row++) {
        if (nulls == null || !nulls[row]) {
          keep(slots[row - from], ordered(values[row]));
        }
      }
    } else {
      long[] values = ((LongColumn) input[argument]).values();
      for (int row = from; row < to; row++) {
        if (nulls == null || !nulls[row]) {
          keep(slots[row - from], values[row]);
        }
      }
    }
  }

  @Override
  void addRun(int slot, Column[] input, int from, int to) {
    boolean[] nulls = input[argument].nulls();
    long best = scores[slot];
    boolean any = present[slot];
    if (input[argument] instanceof DoubleColumn reals) {
      double[] values = reals.values();
      for (int row = from; row < to; row++) {
        if (nulls == null || !nulls[row]) {
          best = Math.max(best, ordered(values[row]) ^ flip);
          any = true;
        }
      }
    } else {
      long[] values = ((LongColumn) input[argument]).values();
      for (int row = from; row < to; row++) {
        if (nulls == null || !nulls[row]) {
          best = Math.max(best, values[row] ^ flip);
          any = true;
        }
      }
    }
    scores[slot] = best;
    present[slot] = any;
  }

  private void keep(int slot, long ordered) {
    scores[slot] = higher(scores[slot], ordered ^ flip);
    present[slot] = true;
  }

  /** With no branch, which in a small group the processor would often guess wrong. */
  private static long higher(long a, long b) {
    long difference = a - b;
    long isLower = (difference ^ ((a ^ b) & (difference ^ a))) >> 63;
    return a ^ ((a ^ b) & isLower);
  }

  private static long ordered(double value) {
    return sortable(Double.doubleToLongBits(value));
  }

  /** Turns the bits of a double into a long of the same order, and back. */
  private static long sortable(long bits) {
    return bits ^ ((bits >> 63) & Long.MAX_VALUE);
  }

  @Override
  void merge(int slot, Accumulators other, int otherSlot) {
    scores[slot] = higher(scores[slot], ((PrimitiveExtremes) other).scores[otherSlot]);
    present[slot] |= ((PrimitiveExtremes) other).present[otherSlot];
  }

  @Override
  void clear(int slot) {
    scores[slot] = Long.MIN_VALUE;
    present[slot] = false;
  }

  @Override
  void result(int slot, ColumnBuilder target, int row) {
    if (!present[slot]) {
      target.setNull(row);
    } else if (doubles) {
      target.setDouble(row, Double.longBitsToDouble(sortable(scores[slot] ^ flip)));
    } else {
      target.setLong(row, scores[slot] ^ flip);
    }
  }

  @Override
  void write(int slot, StateWriter state) {
    state.writeLong(scores[slot]);
    state.writeBoolean(present[slot]);
  }

  @Override
  void read(int slot, StateReader state) {
    scores[slot] = state.readLong();
    present[slot] = state.readBoolean();
  }
}
