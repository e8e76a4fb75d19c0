package io.sluice.core.window;

import io.sluice.core.aggregate.Aggregates;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotLists;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;

/**
 * Aggregates events as they come, where the keys hold the partition, so a group has one session.
 */
final class SessionGroups implements SessionContent {
  private final int[] keyColumns;
  private final Column[] key;
  private final KeyTable keys;
  private final Aggregates aggregates;
  private final SlotLists groups = new SlotLists();

  SessionGroups(WindowAggregateSpec spec, OperatorContext context) {
    keyColumns = spec.keys().stream().mapToInt(Integer::intValue).toArray();
    key = new Column[keyColumns.length];
    keys = new KeyTable(Keys.fields(spec.input(), spec.keys()));
    aggregates = new Aggregates(spec.calls(), spec.input(), context);
  }

  @Override
  public void add(int session, Column[] input, long[] starts, int row) {
    for (int i = 0; i < key.length; i++) {
      key[i] = input[keyColumns[i]];
    }
    int known = keys.size();
    int group = keys.add(key, row);
    if (keys.size() > known) {
      groups.append(session, group);
      aggregates.reserve(group);
    }
    aggregates.useTimes(starts);
    aggregates.add(group, input, row);
  }

  @Override
  public void close(List<Integer> sessions, WindowOutput output) {
    for (int session : sessions) {
      while (groups.size(session) > 0) {
        int group = groups.first(session);
        output.giveGroup(keys, aggregates, group);
        groups.remove(session, group);
        aggregates.clear(group);
        keys.remove(group);
      }
    }
  }

  @Override
  public long bytes() {
    return keys.bytes() + aggregates.bytes(keys.size());
  }

  @Override
  public void write(int session, StateWriter state) {
    state.writeInt(groups.size(session));
    for (int group = groups.first(session); group != SlotPool.NONE; group = groups.next(group)) {
      state.writeValue(keys.box(group));
      aggregates.write(group, state);
    }
  }

  @Override
  public void read(int session, StateReader state) {
    for (int left = state.readInt(); left > 0; left--) {
      int group = keys.add(state.readList());
      groups.append(session, group);
      aggregates.read(group, state);
    }
  }
}
