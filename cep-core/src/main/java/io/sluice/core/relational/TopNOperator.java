package io.sluice.core.relational;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.state.Keys;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs a {@link TopNSpec}. */
final class TopNOperator extends PartitionedOperator {
  private static final long BYTES_PER_PARTITION = 256;

  private final TopNSpec spec;
  private final Map<Integer, RankedRows> rows = new HashMap<>();
  private final Map<Integer, RankedRows> touched = new LinkedHashMap<>();

  /** Of the partitions that the current update has not touched. */
  private long bytes;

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
  }

  @Override
  protected void process(Batch batch, Column[] input, int from, int to) {
    Column[] key = Keys.columns(batch.rows(), spec.ranking().partition());
    for (int row = from; row < to; row++) {
      if (touched.isEmpty() || !batch.continuesUpdate(row)) {
        catchUp(batch.starts()[row]);
        time = Math.max(batch.starts()[row], cti());
        buffer.beginUpdate();
      }
      int partition = partitions.use(key, row);
      RankedRows ranked = rowsOf(partition);
      if (touched.put(partition, ranked) == null) {
        bytes -= ranked.bytes();
      }
      List<?> values = batch.rows().box(row, spec.input());
      if (batch.isRemoval(row)) {
        ranked.remove(values);
      } else {
        ranked.add(values);
      }
    }
  }

  private RankedRows rowsOf(int partition) {
    return rows.computeIfAbsent(
        partition, unused -> new RankedRows(spec.ranking(), spec.inputRemovals()));
  }

  @Override
  void complete() {
    for (RankedRows ranked : touched.values()) {
      ranked.rank();
      ranked.giveRemovals(spec.withRank(), this::give);
    }
    touched.forEach(
        (partition, ranked) -> {
          ranked.giveEntries(this::give);
          bytes += ranked.bytes();
          if (ranked.size() == 0) {
            partitions.remove(partition);
          }
        });
    touched.clear();
  }

  private void give(List<?> values, long rank, boolean removal) {
    RankedRows.set(values, rank, spec.withRank(), buffer);
    buffer.commit(time, removal);
  }

  @Override
  long partitionBytes() {
    return bytes + BYTES_PER_PARTITION * rows.size();
  }

  @Override
  public void forget(int partition) {
    bytes -= requireNonNull(rows.remove(partition)).bytes();
  }

  @Override
  public void writePartition(int partition, StateWriter state) {
    rowsOf(partition).write(state);
  }

  @Override
  public void readPartition(int partition, StateReader state) {
    rowsOf(partition).read(state);
    bytes += rowsOf(partition).bytes();
  }
}
