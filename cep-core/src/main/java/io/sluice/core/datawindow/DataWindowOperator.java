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
    this(spec, spec.window().keys(), context, output);
  }

  DataWindowOperator(
      DataWindowSpec spec, List<Integer> shardKey, OperatorContext context, Receiver output) {
    super(Release.REACHED, spec.input(), shardKey, spec.input(), context, output);
    keyColumns = spec.window().keys();
  }

  /** Takes the event in a row when it is due; {@code key} holds the window's key columns. */
  abstract void arrive(Batch batch, Column[] input, Column[] key, int row);

  /** Whether it is too late for a late event to enter. */
  boolean refuses(Batch batch, Column[] key, int row) {
    return false;
  }

  @Override
  protected final boolean judgesLateEvents() {
    return true;
  }

  @Override
  protected final void process(Batch batch, Column[] input, int from, int to) {
    Column[] key = Keys.columns(batch.rows(), keyColumns);

    for (int row = from; row < to; row++) {
      if (batch.isLate(row) && refuses(batch, key, row)) {
        lose(batch, row);
      } else if (!batch.isEndEdge(row)) {
        arrive(batch, input, key, row);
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
    evict(held, queue, held.first(queue), time);
  }

  final void evict(RowQueues held, int queue, int slot, long time) {
    buffer.nextRow(held.columns(), slot);
    buffer.commit(time, true);
    held.remove(queue, slot);
  }
}
