package io.sluice.core.datawindow;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.RowQueues;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/** Runs a {@link DataWindow.Length}. */
final class LengthOperator extends DataWindowOperator {
  private final long size;
  private final KeyTable keys;
  private final RowQueues held;

  LengthOperator(DataWindowSpec spec, long size, OperatorContext context, Receiver output) {
    super(spec, context, output);
    this.size = size;
    keys = new KeyTable(Keys.fields(spec.input(), spec.window().keys()));
    held = new RowQueues(spec.input());
  }

  @Override
  boolean refuses(Batch batch, Column[] key, int row) {
    int queue = size == 1 && key.length > 0 ? keys.find(key, row) : SlotPool.NONE;
    return queue != SlotPool.NONE && batch.starts()[row] < held.mark(held.first(queue));
  }

  @Override
  void arrive(Batch batch, Column[] input, Column[] key, int row) {
    long time = batch.dueAt(row);
    int queue = keys.add(key, row);
    buffer.beginUpdate(batch.arrival(row));
    if (held.size(queue) == size) {
      evictOldest(held, queue, time);
    }
    held.append(queue, input, row, batch.starts()[row]);
    giveEntering(input, row, time);
  }

  @Override
  protected long ownBytes() {
    return keys.bytes() + held.bytes();
  }

  @Override
  protected void write(int shard, StateWriter state) {
    keys.write(keys.slotsInShard(shard), state, queue -> held.write(queue, state));
  }

  @Override
  protected void read(StateReader state) {
    keys.read(state, queue -> held.read(queue, state));
  }
}
