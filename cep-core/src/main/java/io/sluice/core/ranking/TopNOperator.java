package io.sluice.core.ranking;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.keyed.PartitionedOperator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotState;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs a {@link TopNSpec}. */
final class TopNOperator extends PartitionedOperator {
  private static final long BYTES_PER_PARTITION = 128;

  private final TopNSpec spec;
  private final RankEntries entries;
  private final List<@Nullable RankedRows> rows = new ArrayList<>();
  private final SlotState tops = new Tops();
  private final RankedRows.Changes giving = this::give;

  /** The partitions whose top the current update may have changed. */
  private int[] touched = new int[1];

  private int touchedCount;
  private boolean inUpdate;
  private long time;

  TopNOperator(TopNSpec spec, OperatorContext context, Receiver output) {
    super(
        Release.AT_ONCE,
        spec.input(),
        spec.ranking().partition(),
        spec.ttl(),
        spec.outputFields(),
        context,
        output);
    this.spec = spec;
    entries = new RankEntries(spec.input(), spec.ranking(), spec.inputRemovals());
  }

  @Override
  protected void process(Batch batch, Column[] input, int from, int to) {
    Column[] key = Keys.columns(batch.rows(), spec.ranking().partition());
    for (int row = from; row < to; row++) {
      if (!inUpdate || !batch.continuesUpdate(row)) {
        catchUp(batch.starts()[row]);
        time = Math.max(batch.starts()[row], cti());
        buffer.beginUpdate();
        inUpdate = true;
      }
      int partition = partitions.use(key, row);
      RankedRows ranked = rowsOf(partition);
      boolean wasChanged = ranked.isChanged();
      if (batch.isRemoval(row)) {
        ranked.remove(input, row);
      } else {
        ranked.add(input, row);
      }
      if (ranked.isChanged() && !wasChanged) {
        touch(partition);
      } else if (ranked.size() == 0) {
        partitions.remove(partition);
      }
    }
  }

  private void touch(int partition) {
    if (touchedCount == touched.length) {
      touched = Arrays.copyOf(touched, 2 * touchedCount);
    }
    touched[touchedCount++] = partition;
  }

  private RankedRows rowsOf(int partition) {
    while (partition >= rows.size()) {
      rows.add(null);
    }
    RankedRows ranked = rows.get(partition);
    if (ranked == null) {
      ranked = new RankedRows(entries);
      rows.set(partition, ranked);
    }
    return ranked;
  }

  @Override
  protected void complete() {
    inUpdate = false;
    for (int i = 0; i < touchedCount; i++) {
      RankedRows ranked = rowsOf(touched[i]);
      ranked.rank();
      ranked.giveRemovals(spec.withRank(), giving);
    }
    for (int i = 0; i < touchedCount; i++) {
      RankedRows ranked = rowsOf(touched[i]);
      ranked.giveEntries(giving);
      if (ranked.size() == 0) {
        partitions.remove(touched[i]);
      }
    }
    touchedCount = 0;
  }

  private void give(RankEntries.Entry entry, long rank, boolean removal) {
    int row = entries.copy(entry, buffer);
    if (spec.withRank()) {
      buffer.column(spec.input().size()).setLong(row, rank);
    }
    buffer.commit(time, removal);
  }

  @Override
  protected SlotState state() {
    return tops;
  }

  private final class Tops implements SlotState {
    @Override
    public long bytes() {
      return entries.bytes() + BYTES_PER_PARTITION * partitions.keys.size();
    }

    @Override
    public void clear(int partition) {
      requireNonNull(rows.set(partition, null)).forget();
    }

    @Override
    public void write(int partition, StateWriter state) {
      rowsOf(partition).write(state);
    }

    @Override
    public void read(int partition, StateReader state) {
      rowsOf(partition).read(state);
    }
  }
}
