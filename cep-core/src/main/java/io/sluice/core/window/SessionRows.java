package io.sluice.core.window;

import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.state.RowQueues;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * Keeps the events until their session closes: to give them as they are, or to aggregate them where
 * sessions that turn out to have the same bounds share groups.
 */
final class SessionRows implements SessionContent {
  private final WindowSpec spec;
  private final OperatorContext context;
  private final RowQueues rows;
  private long[] starts = new long[0];
  private long added;

  SessionRows(WindowSpec spec, OperatorContext context) {
    this.spec = spec;
    this.context = context;
    rows = new RowQueues(spec.input());
  }

  @Override
  public void add(int session, Column[] input, long[] times, int row) {
    setStart(rows.append(session, input, row, added++), times[row]);
  }

  private void setStart(int slot, long start) {
    if (slot >= starts.length) {
      starts = Arrays.copyOf(starts, SlotPool.capacityFor(slot));
    }
    starts[slot] = start;
  }

  @Override
  public void close(List<Integer> sessions, WindowOutput output) {
    List<Integer> slots = new ArrayList<>();
    for (int session : sessions) {
      for (int slot = rows.first(session); slot != SlotPool.NONE; slot = rows.next(slot)) {
        slots.add(slot);
      }
    }
    slots.sort(
        Comparator.<Integer>comparingLong(slot -> starts[slot]).thenComparingLong(rows::mark));
    Column[] columns = rows.columns();
    if (spec instanceof WindowAggregateSpec aggregate) {
      GroupTable groups = new GroupTable(aggregate, context);
      Column[] key =
          aggregate.keys().stream().map(column -> columns[column]).toArray(Column[]::new);
      int[] scratch = new int[1];
      slots.forEach(slot -> groups.add(key, columns, starts, slot, slot + 1, scratch));
      groups.give(output);
    } else {
      slots.forEach(slot -> output.giveEvent(columns, slot));
    }
    sessions.forEach(rows::clear);
  }

  @Override
  public long bytes() {
    return rows.bytes();
  }

  @Override
  public void write(int session, StateWriter state) {
    // The sign says that the starts follow, which format 1 lacks.
    state.writeLong(~added);
    rows.write(session, state);
    for (int slot = rows.first(session); slot != SlotPool.NONE; slot = rows.next(slot)) {
      state.writeLong(starts[slot]);
    }
  }

  @Override
  public void read(int session, StateReader state) {
    long saved = state.readLong();
    added = Math.max(added, Math.max(saved, ~saved));
    rows.read(session, state);
    for (int slot = rows.first(session); slot != SlotPool.NONE; slot = rows.next(slot)) {
      setStart(slot, saved < 0 ? state.readLong() : Long.MIN_VALUE);
    }
  }
}
