package io.sluice.core.window;

import static java.util.Objects.requireNonNull;

import io.sluice.core.aggregate.RollingAggregates;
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
import java.util.HashMap;
import java.util.Map;

/** Runs a {@link Window.State}. It keeps only the partitions whose window is open. */
final class StateWindowOperator extends WindowOperator {
  private static final long BYTES_PER_WINDOW = 2048;

  private final WindowSpec spec;
  private final Window.State window;
  private final OperatorContext context;
  private final KeyTable partitions;
  private final Map<Integer, LiveEvents> open = new HashMap<>();
  private final SlotLongs shards = new SlotLongs();
  private long bytes;

  StateWindowOperator(
      WindowSpec spec, Window.State window, OperatorContext context, Receiver output) {
    super(spec, Release.REACHED, context, output);
    this.spec = spec;
    this.window = window;
    this.context = context;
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
        enter(partition, start, input, row);
        if (!adjoins && isTrue(input[window.closes()], row)) {
          close(partition, start);
        }
      } else if (opens) {
        if (partition != SlotPool.NONE) {
          close(partition, start);
        }
        partition = partitions.add(key, row);
        bytes += begin(partition, Keys.shard(shardKey, row)).bytes();
        enter(partition, start, input, row);
      }
    }
  }

  private LiveEvents begin(int partition, int shard) {
    LiveEvents events =
        new LiveEvents(WindowContent.of(spec, RollingAggregates.Leaving.OLDEST_FIRST, context));
    open.put(partition, events);
    shards.set(partition, shard);
    return events;
  }

  private void enter(int partition, long start, Column[] input, int row) {
    LiveEvents events = requireNonNull(open.get(partition));
    bytes -= events.bytes();
    events.enter(start, input, row, isVisible(input, row));
    bytes += events.bytes();
  }

  private void close(int partition, long time) {
    LiveEvents events = requireNonNull(open.remove(partition));
    bytes -= events.bytes();
    partitions.remove(partition);
    results.begin(events.start(events.oldest()), time + 1);
    events.give(results);
  }

  @Override
  protected long ownBytes() {
    return bytes + partitions.bytes() + BYTES_PER_WINDOW * open.size();
  }

  @Override
  protected void write(int shard, StateWriter state) {
    partitions.write(
        partitions.slots(partition -> shards.get(partition) == shard),
        state,
        partition -> {
          state.writeInt(shard);
          requireNonNull(open.get(partition)).write(0, state);
        });
  }

  @Override
  protected void read(StateReader state) {
    partitions.read(
        state,
        partition -> {
          LiveEvents events = begin(partition, state.readInt());
          events.read(state);
          bytes += events.bytes();
        });
  }
}
