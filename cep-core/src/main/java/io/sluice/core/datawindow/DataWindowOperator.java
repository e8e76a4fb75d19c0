package io.sluice.core.datawindow;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.order.TimedOperator;
import io.sluice.core.state.Keys;
import io.sluice.core.state.RowQueues;
import java.util.List;

/**
 * What all data windows share: they take one event at a time, and keep what they hold at the end.
 */
abstract class DataWindowOperator extends TimedOperator {
  /** The shard that holds the state of a window with no keys. */
  static final int ONLY_SHARD = 0;

  private final List<Integer> keyColumns;

  DataWindowOperator(DataWindowSpec spec, OperatorContext context, Receiver output) {
    super(Release.REACHED, spec.input(), spec.window().keys(), spec.input(), context, output);
    keyColumns = spec.window().keys();
  }

  /** Takes the event in a row; {@code key} holds the window's key columns. */
  abstract void arrive(Column[] input, Column[] key, int row, long start, long arrival);

  @Override
  protected final void process(Batch batch, Column[] input, int from, int to) {
    Column[] key = Keys.columns(batch.rows(), keyColumns);
    long[] starts = batch.starts();
    for (int row = from; row < to; row++) {
      if (!batch.isEndEdge(row)) {
        arrive(input, key, row, starts[row], batch.arrival(row));
      }
    }
  }

  @Override
  protected final void end() {}

  final void giveEntering(Column[] columns, int row, long time) {
    buffer.nextRow(columns, row);
    buffer.commit(time);
  }

  final void evictOldest(RowQueues held, int queue, long time) {
    int oldest = held.first(queue);
    buffer.nextRow(held.columns(), oldest);
    buffer.commit(time, true);
    held.remove(queue, oldest);
  }
}
