package io.sluice.core.aggregate;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** COUNT: the rows in which no argument is NULL. */
final class Counts extends Accumulators {
  private final int[] arguments;
  private long[] counts = new long[0];

  Counts(List<Integer> arguments) {
    super(Long.BYTES, Removal.SLIDE);
    this.arguments = arguments.stream().mapToInt(Integer::intValue).toArray();
  }

  @Override
  void grow(int capacity) {
    counts = Arrays.copyOf(counts, capacity);
  }

  @Override
  void add(int slot, Column[] input, int row) {
    if (isCounted(input, row)) {
      counts[slot]++;
    }
  }

  @Override
  void addAll(int[] slots, Column[] input, int from, int to) {
    long[] totals = counts;
    boolean[] skipped = skipped(input, from, to);
    if (skipped == null) {
      for (int i = 0; i < to - from; i++) {
        totals[slots[i]]++;
      }
    } else {
      for (int row = from; row < to; row++) {
        totals[slots[row - from]] += skipped[row] ? 0 : 1;
      }
    }
  }

  @Override
  void addRun(int slot, Column[] input, int from, int to) {
    boolean[] skipped = skipped(input, from, to);
    int count = to - from;
    for (int row = from; skipped != null && row < to; row++) {
      count -= skipped[row] ? 1 : 0;
    }
    counts[slot] += count;
  }

  void add(int slot, long rows) {
    counts[slot] += rows;
  }

  @Override
  void remove(int slot, Column[] input, int row, Accumulators leaving) {
    if (isCounted(input, row)) {
      counts[slot]--;
    }
  }

  @Override
  void addInTurn(RunningRows events, ColumnBuilder target) {
    for (int event = 0; event < events.count(); event++) {
      int slot = events.groups()[event];
      target.setLong(events.before()[event], counts[slot]);
      counts[slot] += isCounted(events.input(), events.from() + event) ? 1 : 0;
      target.setLong(events.after()[event], counts[slot]);
    }
  }

  private boolean isCounted(Column[] input, int row) {
    for (int argument : arguments) {
      if (input[argument].isNull(row)) {
        return false;
      }
    }
    return true;
  }

  /** Marks those rows of a range that do not count; absent if no argument has a NULL. */
  private boolean @Nullable [] skipped(Column[] input, int from, int to) {
    boolean[] skipped = null;
    for (int argument : arguments) {
      boolean[] nulls = input[argument].nulls();
      if (skipped == null) {
        skipped = nulls;
      } else if (nulls != null) {
        skipped = Arrays.copyOf(skipped, to);
        for (int row = from; row < to; row++) {
          skipped[row] |= nulls[row];
        }
      }
    }
    return skipped;
  }

  @Override
  void merge(int slot, Accumulators other, int otherSlot) {
    counts[slot] += ((Counts) other).counts[otherSlot];
  }

  @Override
  void subtract(int slot, Accumulators other, int otherSlot) {
    counts[slot] -= ((Counts) other).counts[otherSlot];
  }

  @Override
  void clear(int slot) {
    counts[slot] = 0;
  }

  @Override
  void result(int slot, ColumnBuilder target, int row) {
    target.setLong(row, counts[slot]);
  }

  @Override
  void write(int slot, StateWriter state) {
    state.writeLong(counts[slot]);
  }

  @Override
  void read(int slot, StateReader state) {
    counts[slot] = state.readLong();
  }
}
