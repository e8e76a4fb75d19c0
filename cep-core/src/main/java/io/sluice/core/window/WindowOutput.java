package io.sluice.core.window;

import io.sluice.core.aggregate.GroupAggregates;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.KeyTable;
import java.util.ArrayList;
import java.util.List;

/** Writes the rows of closed windows. */
final class WindowOutput {
  private final OutputBuffer buffer;
  private final int startColumn;
  private long start;
  private long end;
  private long time;

  WindowOutput(OutputBuffer buffer, int columns) {
    this.buffer = buffer;
    startColumn = columns - 2;
  }

  static List<Field> withBounds(List<Field> fields) {
    List<Field> all = new ArrayList<>(fields);
    all.add(new Field("window_start", DataType.DATETIME));
    all.add(new Field("window_end", DataType.DATETIME));
    return all;
  }

  void begin(long windowStart, long windowEnd) {
    begin(windowStart, windowEnd, windowEnd - 1);
  }

  void begin(long windowStart, long windowEnd, long rowTime) {
    start = windowStart;
    end = windowEnd;
    time = rowTime;
    buffer.beginUpdate();
  }

  void giveGroup(KeyTable keys, GroupAggregates aggregates, int group) {
    int row = buffer.nextRow(keys.columnsAt(group), group);
    if (aggregates.results(group, keys, buffer.columns(), keys.columns().length, row)) {
      commit(row);
    }
  }

  void giveEvent(Column[] columns, int slot) {
    commit(buffer.nextRow(columns, slot));
  }

  private void commit(int row) {
    buffer.column(startColumn).setLong(row, start);
    buffer.column(startColumn + 1).setLong(row, end);
    buffer.commit(time);
  }
}
