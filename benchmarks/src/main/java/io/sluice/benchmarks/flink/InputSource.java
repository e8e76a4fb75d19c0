package io.sluice.benchmarks.flink;

import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.RowData;

/** Emits the rows of an input. Flink serialises a source, so this holds only the input's number. */
record InputSource(int id)
    implements Source<RowData, NumberSequenceSplit, Collection<NumberSequenceSplit>> {
  private static final List<FlinkJob.Input> INPUTS = new CopyOnWriteArrayList<>();

  /** A source must have splits. This one borrows them, and its reader ignores them. */
  private static final NumberSequenceSource SPLITS = new NumberSequenceSource(0, 0);

  static synchronized int register(FlinkJob.Input input) {
    INPUTS.add(input);
    return INPUTS.size() - 1;
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SplitEnumerator<NumberSequenceSplit, Collection<NumberSequenceSplit>> createEnumerator(
      SplitEnumeratorContext<NumberSequenceSplit> context) {
    return SPLITS.createEnumerator(context);
  }

  @Override
  public SplitEnumerator<NumberSequenceSplit, Collection<NumberSequenceSplit>> restoreEnumerator(
      SplitEnumeratorContext<NumberSequenceSplit> context,
      Collection<NumberSequenceSplit> checkpoint) {
    return SPLITS.restoreEnumerator(context, checkpoint);
  }

  @Override
  public SimpleVersionedSerializer<NumberSequenceSplit> getSplitSerializer() {
    return SPLITS.getSplitSerializer();
  }

  @Override
  public SimpleVersionedSerializer<Collection<NumberSequenceSplit>>
      getEnumeratorCheckpointSerializer() {
    return SPLITS.getEnumeratorCheckpointSerializer();
  }

  @Override
  public SourceReader<RowData, NumberSequenceSplit> createReader(SourceReaderContext context) {
    return new InputReader(INPUTS.get(id));
  }

  private record Emitter(ReaderOutput<RowData> output) implements FlinkJob.Output {
    @Override
    public void row(RowData row) {
      output.collect(row);
    }

    @Override
    public void watermark(long millis) {
      output.emitWatermark(new Watermark(millis));
    }
  }

  private record InputReader(FlinkJob.Input input)
      implements SourceReader<RowData, NumberSequenceSplit> {
    @Override
    public InputStatus pollNext(ReaderOutput<RowData> output) {
      return input.emitMore(new Emitter(output))
          ? InputStatus.MORE_AVAILABLE
          : InputStatus.END_OF_INPUT;
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
      return CompletableFuture.completedFuture(null);
    }

    @Override
    public List<NumberSequenceSplit> snapshotState(long checkpoint) {
      return List.of();
    }

    @Override
    public void start() {}

    @Override
    public void addSplits(List<NumberSequenceSplit> splits) {}

    @Override
    public void notifyNoMoreSplits() {}

    @Override
    public void close() {}
  }
}
