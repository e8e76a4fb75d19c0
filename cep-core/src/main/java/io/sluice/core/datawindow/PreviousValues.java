package io.sluice.core.datawindow;

import io.sluice.core.batch.Column;
import io.sluice.core.spi.Field;
import io.sluice.core.state.RowQueues;
import io.sluice.core.state.RowStore;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** The values of {@link DataWindow.Previous} that the events of a window have entered with. */
final class PreviousValues {
  private final List<DataWindow.Previous> calls;
  private final RowQueues held;
  private final List<RowStore> values = new ArrayList<>();
  private final List<Column[]> nulls = new ArrayList<>();

  PreviousValues(List<DataWindow.Previous> calls, List<Field> fields, RowQueues held) {
    this.calls = calls;
    this.held = held;
    for (DataWindow.Previous call : calls) {
      Field field = fields.get(call.column());
      values.add(new RowStore(List.of(field)));
      nulls.add(new Column[] {Column.ofNulls(field.type(), 1)});
    }
  }

  /** Gives an event its values; {@code slotAt} finds the event at an offset, if there is one. */
  void set(int slot, IntUnaryOperator slotAt) {
    for (int call = 0; call < calls.size(); call++) {
      int other = slotAt.applyAsInt(calls.get(call).offset());
      if (other == SlotPool.NONE) {
        values.get(call).set(slot, nulls.get(call), 0);
      } else {
        values.get(call).set(slot, new Column[] {held.columns()[calls.get(call).column()]}, other);
      }
    }
  }

  /** The events as the window gives them, to read by slot. */
  Column[] columns() {
    Column[] columns = calls.isEmpty() ? held.columns() : held.columns().clone();
    for (int call = 0; call < calls.size(); call++) {
      columns[calls.get(call).column()] = values.get(call).columns()[0];
    }
    return columns;
  }

  void clear(int slot) {
    values.forEach(store -> store.clear(slot));
  }

  long bytes() {
    return values.stream().mapToLong(RowStore::bytes).sum();
  }

  void write(int slot, StateWriter state) {
    values.forEach(store -> state.writeValue(store.box(slot)));
  }

  void read(int slot, StateReader state) {
    values.forEach(store -> store.set(slot, store.unbox(state.readList()), 0));
  }
}
