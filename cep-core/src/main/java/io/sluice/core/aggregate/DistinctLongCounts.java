package io.sluice.core.aggregate;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.state.SecretHash;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.work.YieldPoint;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * COUNT(DISTINCT) of whole numbers or times, with nothing boxed. Each slot has a table of pairs: a
 * value, and how often it is present, which is 0 where the place is free. Open addressing with
 * linear probing, at most three quarters full.
 */
final class DistinctLongCounts extends Accumulators {
  private static final long ARRAY_HEADER = 16;
  private static final int SMALLEST = 8;

  private final int argument;
  private long[] @Nullable [] tables = new long[0][];
  private int[] sizes = new int[0];
  private long tableBytes;

  DistinctLongCounts(int argument) {
    super(2 * Integer.BYTES, Removal.SUBTRACT);
    this.argument = argument;
  }

  @Override
  void grow(int capacity) {
    tables = Arrays.copyOf(tables, capacity);
    sizes = Arrays.copyOf(sizes, capacity);
  }

  @Override
  long heapBytes() {
    return tableBytes;
  }

  @Override
  void add(int slot, Column[] input, int row) {
    LongColumn column = (LongColumn) input[argument];
    if (!column.isNull(row)) {
      enter(slot, column.values()[row], 1);
    }
  }

  @Override
  void addInTurn(RunningRows events, ColumnBuilder target) {
    for (int event = 0; event < events.count(); event++) {
      int slot = events.groups()[event];
      target.setLong(events.before()[event], sizes[slot]);
      add(slot, events.input(), events.from() + event);
      target.setLong(events.after()[event], sizes[slot]);
    }
  }

  private void enter(int slot, long value, long times) {
    long[] table = tables[slot];
    if (table == null) {
      table = resize(slot, 1);
    }
    int place = find(table, value);
    if (table[place + 1] != 0) {
      table[place + 1] += times;
      return;
    }
    table[place] = value;
    table[place + 1] = times;
    if (!holds(table.length, ++sizes[slot])) {
      resize(slot, sizes[slot]);
    }
  }

  private void leave(int slot, long value, long times) {
    long[] table = tables[slot];
    if (table == null) {
      return;
    }
    int hole = find(table, value);
    if (table[hole + 1] > times) {
      table[hole + 1] -= times;
    } else if (table[hole + 1] != 0) {
      free(table, hole);
      sizes[slot]--;
    }
  }

  /** Later pairs of the run move back, so that no probe stops at the hole before its value. */
  private static void free(long[] table, int place) {
    int mask = table.length - 1;
    int hole = place;
    for (int next = (hole + 2) & mask; table[next + 1] != 0; next = (next + 2) & mask) {
      if (((next - home(table, table[next])) & mask) >= ((next - hole) & mask)) {
        table[hole] = table[next];
        table[hole + 1] = table[next + 1];
        hole = next;
      }
    }
    table[hole + 1] = 0;
  }

  /** Where the value is, or where it would go. */
  private static int find(long[] table, long value) {
    int place = home(table, value);
    while (table[place + 1] != 0 && table[place] != value) {
      place = (place + 2) & (table.length - 1);
    }
    return place;
  }

  private static int home(long[] table, long value) {
    return (SecretHash.ofNumber(value) << 1) & (table.length - 1);
  }

  private static boolean holds(int length, int values) {
    return 8L * values <= 3L * length;
  }

  /** Gives the slot the smallest table that holds so many values. */
  private long[] resize(int slot, int values) {
    int length = SMALLEST;
    while (!holds(length, values)) {
      length = Math.multiplyExact(length, 2);
    }
    long[] table = new long[length];
    long[] old = tables[slot];
    for (int from = 0; old != null && from < old.length; from += 2) {
      if (old[from + 1] != 0) {
        int place = find(table, old[from]);
        table[place] = old[from];
        table[place + 1] = old[from + 1];
      }
    }
    tableBytes += bytesOf(table) - bytesOf(old);
    tables[slot] = table;
    return table;
  }

  private static long bytesOf(long @Nullable [] table) {
    return table == null ? 0 : ARRAY_HEADER + (long) Long.BYTES * table.length;
  }

  @Override
  void merge(int slot, Accumulators other, int otherSlot) {
    DistinctLongCounts from = (DistinctLongCounts) other;
    long[] pairs = from.tables[otherSlot];
    if (pairs == null) {
      return;
    }
    YieldPoint.current().pass();
    // Values in the order of one table would pile up at the start of a smaller one.
    long[] table = tables[slot];
    int most = sizes[slot] + from.sizes[otherSlot];
    if (table == null || !holds(table.length, most)) {
      resize(slot, most);
    }
    for (int place = 0; place < pairs.length; place += 2) {
      if (pairs[place + 1] != 0) {
        enter(slot, pairs[place], pairs[place + 1]);
      }
    }
  }

  @Override
  void subtract(int slot, Accumulators other, int otherSlot) {
    long[] pairs = ((DistinctLongCounts) other).tables[otherSlot];
    for (int place = 0; pairs != null && place < pairs.length; place += 2) {
      if (pairs[place + 1] != 0) {
        leave(slot, pairs[place], pairs[place + 1]);
      }
    }
    long[] table = tables[slot];
    if (sizes[slot] == 0) {
      clear(slot);
    } else if (table != null && 16L * sizes[slot] < table.length) {
      resize(slot, sizes[slot]);
    }
  }

  @Override
  void clear(int slot) {
    tableBytes -= bytesOf(tables[slot]);
    tables[slot] = null;
    sizes[slot] = 0;
  }

  @Override
  void result(int slot, ColumnBuilder target, int row) {
    target.setLong(row, sizes[slot]);
  }

  @Override
  void write(int slot, StateWriter state) {
    state.writeInt(sizes[slot]);
    long[] table = tables[slot];
    for (int place = 0; table != null && place < table.length; place += 2) {
      if (table[place + 1] != 0) {
        state.writeValue(table[place]);
        state.writeLong(table[place + 1]);
      }
    }
  }

  @Override
  void read(int slot, StateReader state) {
    int count = state.readInt();
    if (count > 0) {
      resize(slot, count);
    }
    for (int left = count; left > 0; left--) {
      enter(slot, (Long) requireNonNull(state.readValue()), state.readLong());
    }
  }
}
