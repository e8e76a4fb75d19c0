package io.sluice.core.aggregate;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.spi.Field;
import io.sluice.core.state.RowStore;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** FIRST_VALUE and LAST_VALUE. */
final class EndValues extends Accumulators {
  private final int argument;
  private final boolean last;
  private final boolean skipsNulls;
  private final RowStore values;
  private final Column[] source = new Column[1];
  private boolean[] present = new boolean[0];
  private long[] times = new long[0];
  private long @Nullable [] rowTimes;

  EndValues(int argument, Field field, AggregateKind kind) {
    super(1 + Long.BYTES, Removal.MERGE_TOTALS);
    this.argument = argument;
    last = kind == AggregateKind.LAST_VALUE || kind == AggregateKind.LAST_NON_NULL;
    skipsNulls = kind == AggregateKind.FIRST_NON_NULL || kind == AggregateKind.LAST_NON_NULL;
    values = new RowStore(List.of(field));
  }

  @Override
  void grow(int capacity) {
    present = Arrays.copyOf(present, capacity);
    times = Arrays.copyOf(times, capacity);
  }

  @Override
  void useTimes(long @Nullable [] ofRows) {
    rowTimes = ofRows;
  }

  @Override
  long heapBytes() {
    return values.bytes();
  }

  @Override
  void add(int slot, Column[] input, int row) {
    if (!skipsNulls || !input[argument].isNull(row)) {
      source[0] = input[argument];
      offer(slot, source, row, rowTimes == null ? NO_TIME : rowTimes[row]);
    }
  }

  private void offer(int slot, Column[] column, int row, long time) {
    if (!present[slot] || (last ? time >= times[slot] : time < times[slot])) {
      clear(slot);
      values.set(slot, column, row);
      present[slot] = true;
      times[slot] = time;
    }
  }

  @Override
  void merge(int slot, Accumulators other, int otherSlot) {
    EndValues from = (EndValues) other;
    if (from.present[otherSlot]) {
      offer(slot, from.values.columns(), otherSlot, from.times[otherSlot]);
    }
  }

  @Override
  void clear(int slot) {
    if (present[slot]) {
      values.clear(slot);
      present[slot] = false;
    }
  }

  @Override
  void result(int slot, ColumnBuilder target, int row) {
    if (present[slot]) {
      target.copy(row, values.columns()[0], slot);
    } else {
      target.setNull(row);
    }
  }

  @Override
  void write(int slot, StateWriter state) {
    state.writeBoolean(present[slot]);
    if (present[slot]) {
      List<@Nullable Object> saved = values.box(slot);
      state.writeValue(times[slot] == NO_TIME ? saved : Arrays.asList(saved.get(0), times[slot]));
    }
  }

  @Override
  void read(int slot, StateReader state) {
    if (state.readBoolean()) {
      List<?> saved = state.readList();
      offer(
          slot,
          values.unbox(saved.subList(0, 1)),
          0,
          saved.size() == 1 ? NO_TIME : (Long) saved.get(1));
    }
  }
}
