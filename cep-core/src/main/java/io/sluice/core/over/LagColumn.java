package io.sluice.core.over;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.spi.Field;
import io.sluice.core.state.RowQueues;
import io.sluice.core.state.SlotState;
import java.util.List;

/** Runs an {@link OverCall.Lag}, on a queue of the last values of each partition. */
final class LagColumn implements OverColumns {
  private final OverCall.Lag lag;
  private final int outputColumn;
  private final RowQueues earlier;
  private final Column[] value = new Column[1];

  LagColumn(OverCall.Lag lag, List<Field> input, int outputColumn) {
    this.lag = lag;
    this.outputColumn = outputColumn;
    earlier = new RowQueues(List.of(input.get(lag.column())));
  }

  @Override
  public boolean give(int partition, Column[] input, int row, long start, OutputBuffer output) {
    int outputRow = output.nextRow();
    ColumnBuilder target = output.column(outputColumn);
    value[0] = input[lag.column()];
    if (lag.offset() == 0) {
      target.copy(outputRow, value[0], row);
    } else if (earlier.size(partition) == lag.offset()) {
      target.copy(outputRow, earlier.columns()[0], earlier.first(partition));
    } else if (lag.defaultColumn() == OverCall.Lag.NO_DEFAULT) {
      target.setNull(outputRow);
    } else {
      target.copy(outputRow, input[lag.defaultColumn()], row);
    }
    if (!lag.ignoreNulls() || !value[0].isNull(row)) {
      earlier.append(partition, value, row, start);
    }
    if (earlier.size(partition) > lag.offset()) {
      earlier.remove(partition, earlier.first(partition));
    }
    return true;
  }

  @Override
  public SlotState state() {
    return earlier;
  }
}
