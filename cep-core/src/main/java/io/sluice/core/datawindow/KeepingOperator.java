package io.sluice.core.datawindow;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/**
 * Runs {@link DataWindow.KeepAll} and {@link DataWindow.FirstUnique}, which need no event again.
 */
final class KeepingOperator extends DataWindowOperator {
  private final boolean onlyFirst;
  private final KeyTable seen;

  KeepingOperator(DataWindowSpec spec, OperatorContext context, Receiver output) {
    super(spec, context, output);
    onlyFirst = spec.window() instanceof DataWindow.FirstUnique;
    seen = new KeyTable(Keys.fields(spec.input(), spec.window().keys()));
  }

  @Override
  void arrive(Batch batch, Column[] input, Column[] key, int row) {
    if (onlyFirst) {
      if (seen.find(key, row) != SlotPool.NONE) {
        return;
      }
      seen.add(key, row);
    }
    buffer.beginUpdate(batch.arrival(row));
    giveEntering(input, row, batch.dueAt(row));
  }

  @Override
  protected long ownBytes() {
    return seen.bytes();
  }

  @Override
  protected void write(int shard, StateWriter state) {
    seen.write(seen.slotsInShard(shard), state, slot -> {});
  }

  @Override
  protected void read(StateReader state) {
    seen.read(state, slot -> {});
  }
}
