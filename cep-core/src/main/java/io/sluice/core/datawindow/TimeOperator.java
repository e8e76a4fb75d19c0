package io.sluice.core.datawindow;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.state.Keys;
import io.sluice.core.state.RowQueues;
import io.sluice.core.state.SlotLists;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Runs a {@link DataWindow.Time}. It holds its rows as they entered, each marked with the time at
 * which it leaves.
 */
final class TimeOperator extends DataWindowOperator {
  private static final int ALL = 0;

  private final long millis;
  private final List<Integer> shardKey;
  private final RowQueues held;

  /** The rows that leave no earlier than any before them. */
  private final SlotLists inOrder = new SlotLists();

  /** The others, by when they leave. */
  private final NavigableMap<Long, List<Integer>> overtaking = new TreeMap<>();

  TimeOperator(
      DataWindowSpec spec,
      long millis,
      List<Integer> shardKey,
      OperatorContext context,
      Receiver output) {
    super(spec, shardKey, context, output);
    this.millis = millis;
    this.shardKey = shardKey;
    held = new RowQueues(spec.input());
  }

  @Override
  boolean refuses(Batch batch, Column[] key, int row) {
    return batch.dueAt(row) - batch.starts()[row] >= millis;
  }

  @Override
  void arrive(Batch batch, Column[] input, Column[] key, int row) {
    long time = batch.dueAt(row);
    catchUp(time);
    schedule(held.append(ALL, input, row, batch.starts()[row] + millis));
    buffer.beginUpdate(batch.arrival(row));
    giveEntering(input, row, time);
  }

  private void schedule(int slot) {
    if (inOrder.size(ALL) == 0 || held.mark(slot) >= held.mark(inOrder.last(ALL))) {
      inOrder.append(ALL, slot);
    } else {
      overtaking.computeIfAbsent(held.mark(slot), unused -> new ArrayList<>(1)).add(slot);
    }
  }

  @Override
  protected void catchUp(long time) {
    while (held.size(ALL) > 0 && ownDeadline() <= time) {
      long expiry = ownDeadline();
      buffer.beginUpdate(Batch.NO_ARRIVAL);
      for (int slot = inOrder.first(ALL);
          slot != SlotPool.NONE && held.mark(slot) == expiry;
          slot = inOrder.first(ALL)) {
        inOrder.remove(ALL, slot);
        evict(held, ALL, slot, expiry);
      }
      if (!overtaking.isEmpty() && overtaking.firstKey() == expiry) {
        overtaking.pollFirstEntry().getValue().forEach(slot -> evict(held, ALL, slot, expiry));
      }
    }
  }

  @Override
  protected long ownDeadline() {
    long first = inOrder.size(ALL) == 0 ? NO_DEADLINE : held.mark(inOrder.first(ALL));
    return overtaking.isEmpty() ? first : Math.min(first, overtaking.firstKey());
  }

  @Override
  protected long ownBytes() {
    return held.bytes() + 2L * Integer.BYTES * held.size(ALL);
  }

  @Override
  protected void write(int shard, StateWriter state) {
    Column[] key = shardKey.stream().map(column -> held.columns()[column]).toArray(Column[]::new);
    int[] slots =
        key.length == 0 && shard != ONLY_SHARD
            ? new int[0]
            : IntStream.iterate(held.first(ALL), slot -> slot != SlotPool.NONE, held::next)
                .filter(slot -> Keys.shard(key, slot) == shard)
                .toArray();
    state.writeBoolean(slots.length > 0);
    if (slots.length > 0) {
      state.writeInt(slots.length);
      Arrays.stream(slots).forEach(slot -> held.writeRow(slot, state));
    }
  }

  @Override
  protected void read(StateReader state) {
    for (int left = state.readBoolean() ? state.readInt() : 0; left > 0; left--) {
      schedule(held.readRow(ALL, state));
    }
  }
}
