package io.sluice.core.window;

import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.state.RowQueues;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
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
  private long added;

  SessionRows(WindowSpec spec, OperatorContext context) {
    this.spec = spec;
    this.context = context;
    rows = new RowQueues(spec.input());
  }

  @Override
  public void add(int session, Column[] input, int row) {
    rows.append(session, input, row, added++);
  }

  @Override
  public void close(List<Integer> sessions, WindowOutput output) {
    List<Integer> slots = new ArrayList<>();
    for (int session : sessions) {
      for (int slot = rows.first(session); slot != SlotPool.NONE; slot = rows.next(slot)) {
        slots.add(slot);
      }
    }
    slots.sort(Comparator.comparingLong(rows::mark));
    Column[] columns = rows.columns();
    if (spec instanceof WindowAggregateSpec aggregate) {
      GroupTable groups = new GroupTable(aggregate, context);
      Column[] key =
          aggregate.keys().stream().map(column -> columns[column]).toArray(Column[]::new);
      int[] scratch = new int[1];
      slots.forEach(slot -> groups.add(key, columns, slot, slot + 1, scratch));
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
    state.writeLong(added);
    rows.write(session, state);
  }

  @Override
  public void read(int session, StateReader state) {
    added = Math.max(added, state.readLong());
    rows.read(session, state);
  }
}
