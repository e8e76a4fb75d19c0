package io.sluice.flink.task;

import com.google.common.collect.Lists;
import io.sluice.connectors.cluster.Job;
import io.sluice.connectors.intake.Problem;
import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.SinkWriter;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import io.sluice.flink.exchange.Parcel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;

/**
 * Writes to the sink, with the gateway's own writers. Rows that are appended are written as they
 * come, and before each barrier. Those of a sink with a key wait in {@link HeldChanges}.
 */
public final class SinkOperator extends ShardedOperator {
  private static final int ROWS_PER_WRITE = 8192;

  /** How long rows gather for one write. */
  private static final long GATHERING_MILLIS = 5;

  /** With no {@code key}, the sink appends. */
  public record Spec(Job job, List<Field> columns, List<Integer> key, int tasks)
      implements OperatorMaker.Spec {
    @Override
    public Class<SinkOperator> type() {
      return SinkOperator.class;
    }

    @Override
    public SinkOperator create(StreamOperatorParameters<Tuple2<Integer, byte[]>> parameters) {
      return new SinkOperator(parameters, this);
    }
  }

  private final Spec spec;
  private final SinkWriter writer;
  private final HeldChanges held;
  private final List<Change> gathered = new ArrayList<>();
  private Map<Integer, List<Change>> saving = Map.of();

  private SinkOperator(StreamOperatorParameters<Tuple2<Integer, byte[]>> parameters, Spec spec) {
    super(parameters, spec.job, false, "shard-1", 1, spec.tasks);
    this.spec = spec;
    this.writer = host.connectors.sink(spec.job.sink()).open(spec.columns);
    this.held = new HeldChanges(spec.key);
    host.measure(held::bytes);
  }

  @Override
  void begin(Map<Integer, byte[]> saved) {
    saved.forEach(held::restore);
  }

  @Override
  void take(int input, Parcel parcel) {
    String error = parcel.error();
    if (error != null) {
      host.patiently(
          "its sink",
          () -> {
            writer.writeError(error);
            return true;
          });
    }
    if (spec.key.isEmpty()) {
      parcel.batches().forEach(this::gather);
    } else {
      parcel.batches().forEach(this::hold);
    }
  }

  @Override
  void advance(int input, long cti) {}

  @Override
  void prepare(long checkpoint) {
    writeGathered();
    held.seal(checkpoint);
    saving = held.byShard();
  }

  @Override
  byte[] snapshot(int shard) {
    return HeldChanges.encode(saving.getOrDefault(shard, List.of()));
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    saving = Map.of();
    work(() -> write(held.release(checkpoint)));
  }

  @Override
  public void finish() throws Exception {
    work(this::writeGathered);
  }

  @Override
  public void close() throws Exception {
    writer.close();
    super.close();
  }

  private void gather(Batch batch) {
    if (gathered.isEmpty()) {
      after(GATHERING_MILLIS, this::writeGathered);
    }
    for (int row = 0; row < batch.size(); row++) {
      gathered.add(change(batch, row));
    }
    host.reporter.rowsOut += batch.size();
    if (gathered.size() >= ROWS_PER_WRITE) {
      writeGathered();
    }
  }

  private void hold(Batch batch) {
    Column[] key = Keys.columns(batch.rows(), spec.key);
    for (int row = 0; row < batch.size(); row++) {
      held.add(Keys.shard(key, row), change(batch, row));
    }
    host.reporter.rowsOut += batch.size();
    host.reporter.backlog = held.size();
  }

  private Change change(Batch batch, int row) {
    return new Change(batch.rows().box(row, spec.columns), batch.isRemoval(row));
  }

  private void writeGathered() {
    write(gathered);
    gathered.clear();
  }

  private void write(List<Change> changes) {
    host.reporter.backlog = held.size() + changes.size();
    for (List<Change> part : Lists.partition(changes, ROWS_PER_WRITE)) {
      List<Change> copy = List.copyOf(part);
      for (String refusal : host.patiently("its sink", () -> writer.write(copy))) {
        host.reporter.lost(
            new Problem(
                Problem.Kind.ROW_ERROR,
                null,
                () -> "The sink '" + spec.job.sinkName() + "' refused a row: " + refusal,
                () -> null));
      }
    }
    host.reporter.backlog = held.size();
  }
}
