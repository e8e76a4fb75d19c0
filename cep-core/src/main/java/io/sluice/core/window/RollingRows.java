package io.sluice.core.window;

import io.sluice.core.batch.Column;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import io.sluice.core.state.RowQueues;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;
import java.util.List;

/** A moving window's events as they are. */
final class RollingRows implements WindowContent {
  private static final int ALL = 0;

  private final RowQueues rows;
  private final List<Integer> shardColumns;

  RollingRows(List<Field> fields, List<Integer> shardColumns) {
    this.shardColumns = shardColumns;
    rows = new RowQueues(fields);
  }

  @Override
  public int enter(Column[] input, int row) {
    return rows.append(ALL, input, row, 0);
  }

  @Override
  public boolean dependsOnOrder() {
    return true;
  }

  @Override
  public void leave(int handle) {
    rows.remove(ALL, handle);
  }

  @Override
  public void give(WindowOutput output) {
    for (int slot = rows.first(ALL); slot != SlotPool.NONE; slot = rows.next(slot)) {
      output.giveEvent(rows.columns(), slot);
    }
  }

  @Override
  public int shard(int handle) {
    Column[] key = new Column[shardColumns.size()];
    Arrays.setAll(key, part -> rows.columns()[shardColumns.get(part)]);
    return Keys.shard(key, handle);
  }

  @Override
  public long bytes() {
    return rows.bytes();
  }

  @Override
  public void write(int handle, StateWriter state) {
    rows.writeRow(handle, state);
  }

  @Override
  public int read(StateReader state) {
    return rows.readRow(ALL, state);
  }
}
