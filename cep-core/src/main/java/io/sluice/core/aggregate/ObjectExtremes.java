package io.sluice.core.aggregate;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.batch.Values;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** MIN and MAX of boxed values. Numbers and other values are kept apart, as ANY may mix them. */
final class ObjectExtremes extends Accumulators {
  private final int argument;
  private final int direction;
  private final String name;
  private final OperatorContext context;

  /** For each slot the best number, and then the best other value. */
  private @Nullable Object[] best = new Object[0];

  private long bytes;

  ObjectExtremes(int argument, boolean greatest, String name, OperatorContext context) {
    super(Long.BYTES, Removal.MERGE_TOTALS);
    this.argument = argument;
    this.direction = greatest ? 1 : -1;
    this.name = name;
    this.context = context;
  }

  @Override
  void grow(int capacity) {
    best = Arrays.copyOf(best, 2 * capacity);
  }

  @Override
  long heapBytes() {
    return bytes;
  }

  @Override
  void add(int slot, Column[] input, int row) {
    offer(slot, ((ObjectColumn) input[argument]).get(row));
  }

  @Override
  void addAll(int[] slots, Column[] input, int from, int to) {
    ObjectColumn values = (ObjectColumn) input[argument];
    for (int row = from; row < to; row++) {
      Object value = values.get(row);
      if (!surelyLoses(value, best[2 * slots[row - from]])) {
        offer(slots[row - from], value);
      }
    }
  }

  @Override
  void addRun(int slot, Column[] input, int from, int to) {
    ObjectColumn values = (ObjectColumn) input[argument];
    for (int row = from; row < to; row++) {
      Object value = values.get(row);
      if (!surelyLoses(value, best[2 * slot])) {
        offer(slot, value);
      }
    }
  }

  /** The usual case, decided with no call. */
  private boolean surelyLoses(@Nullable Object value, @Nullable Object number) {
    if (value instanceof Double real && number instanceof Double rival) {
      return direction > 0 ? real <= rival : real >= rival;
    }
    return value instanceof Long whole
        && number instanceof Long rival
        && (direction > 0 ? whole <= rival : whole >= rival);
  }

  private void offer(int slot, @Nullable Object value) {
    int cell = 2 * slot + (value instanceof Number ? 0 : 1);
    if (value != null && (best[cell] == null || beats(value, best[cell]))) {
      set(cell, value);
    }
  }

  /** Of 1 and 1.0 the Long wins, so that the result does not depend on which came first. */
  private boolean beats(Object value, @Nullable Object rival) {
    int order = Integer.signum(Values.compare(value, rival));
    return order == direction || (order == 0 && value instanceof Long);
  }

  private void set(int cell, @Nullable Object value) {
    bytes += ValueSizes.estimate(value) - ValueSizes.estimate(best[cell]);
    best[cell] = value;
  }

  @Override
  void merge(int slot, Accumulators other, int otherSlot) {
    offer(slot, ((ObjectExtremes) other).best[2 * otherSlot]);
    offer(slot, ((ObjectExtremes) other).best[2 * otherSlot + 1]);
  }

  @Override
  void clear(int slot) {
    set(2 * slot, null);
    set(2 * slot + 1, null);
  }

  @Override
  void result(int slot, ColumnBuilder target, int row) {
    Object number = best[2 * slot];
    Object other = best[2 * slot + 1];
    if (number != null && other != null) {
      context.rowError(
          name + " met both numbers and other values, and left out those that are not numbers",
          other::toString);
    }
    target.set(row, number != null ? number : other);
  }

  @Override
  void write(int slot, StateWriter state) {
    state.writeValue(best[2 * slot]);
    state.writeValue(best[2 * slot + 1]);
  }

  @Override
  void read(int slot, StateReader state) {
    set(2 * slot, state.readValue());
    set(2 * slot + 1, state.readValue());
  }
}
