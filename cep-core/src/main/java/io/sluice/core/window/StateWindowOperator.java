package io.sluice.core.window;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotLongs;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;

/** Runs a {@link Window.State}. It keeps only the partitions whose window is open. */
final class StateWindowOperator extends WindowOperator {
  private static final long BYTES_PER_WINDOW = 32;

  private final WindowSpec spec;
  private final Window.State window;

  private final KeyTable partitions;
  private final SessionContent content;
  private final SlotLongs firstStarts = new SlotLongs();
  private final SlotLongs shards = new SlotLongs();

  StateWindowOperator(
      WindowSpec spec, Window.State window, OperatorContext context, Receiver output) {
    super(spec, Release.REACHED, context, output);
    this.spec = spec;
    this.window = window;
    content = SessionContent.of(spec, context);
    partitions = new KeyTable(Keys.fields(spec.input(), window.partition()));
  }

  @Override
  protected boolean judgesLateEvents() {
    return false;
  }

  @Override
  protected void process(Batch batch, Column[] input, int from, int to) {
    Column[] key = Keys.columns(batch.rows(), window.partition());
    Column[] shardKey = Keys.columns(batch.rows(), spec.shardColumns());
    boolean adjoins = window.closes() == Window.State.NEXT_OPENING;
    for (int row = from; row < to; row++) {
      if (batch.isEndEdge(row)) {
        continue;
      }
      long start = batch.starts()[row];
      int partition = partitions.find(key, row);
      boolean opens = isTrue(input[window.opens()], row);
      if (partition != SlotPool.NONE && !(adjoins && opens)) {
        enter(partition, batch, input, row);
        if (!adjoins && isTrue(input[window.closes()], row)) {
          close(partition, start);
        }
      } else if (opens) {
        if (partition != SlotPool.NONE) {
          close(partition, start);
        }
        partition = partitions.add(key, row);
        shards.set(partition, Keys.shard(shardKey, row));
        firstStarts.set(partition, start);
        enter(partition, batch, input, row);
      }
    }
  }

  private void enter(int partition, Batch batch, Column[] input, int row) {
    if (isVisible(input, row)) {
      content.add(partition, input, batch.starts(), row);
    }
  }

  private void close(int partition, long time) {
    results.begin(firstStarts.get(partition), time + 1);
    content.close(List.of(partition), results);
    partitions.remove(partition);
  }

  @Override
  protected long ownBytes() {
    return content.bytes() + partitions.bytes() + BYTES_PER_WINDOW * partitions.size();
  }

  @Override
  protected void write(int shard, StateWriter state) {
    partitions.write(
        partitions.slots(partition -> shards.get(partition) == shard),
        state,
        partition -> {
          state.writeInt(shard);
          state.writeLong(firstStarts.get(partition));
          content.write(partition, state);
        });
  }

  @Override
  protected void read(StateReader state) {
    partitions.read(
        state,
        partition -> {
          shards.set(partition, state.readInt());
          firstStarts.set(partition, state.readLong());
          content.read(partition, state);
        });
  }
}
