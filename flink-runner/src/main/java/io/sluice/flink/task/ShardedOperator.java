package io.sluice.flink.task;

import io.sluice.connectors.cluster.Job;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.flink.exchange.Parcel;
import io.sluice.flink.exchange.ShardKeys;
import io.sluice.flink.report.FailurePolicy;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorV2;
import org.apache.flink.streaming.api.operators.Input;
import org.apache.flink.streaming.api.operators.MultipleInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/** An operator that takes parcels, and whose state is one value for each shard of its task. */
abstract class ShardedOperator extends AbstractStreamOperatorV2<Tuple2<Integer, byte[]>>
    implements MultipleInputStreamOperator<Tuple2<Integer, byte[]>> {
  final Host host;
  final int task;

  private final String stateName;
  private final int inputs;
  private final int[] shards;

  ShardedOperator(
      StreamOperatorParameters<Tuple2<Integer, byte[]>> parameters,
      Job job,
      boolean sendsErrors,
      String stateName,
      int inputs,
      int tasks) {
    super(parameters, inputs);
    TaskInfo info = getRuntimeContext().getTaskInfo();
    if (info.getNumberOfParallelSubtasks() != tasks) {
      // Rows were gathered for the tasks that were planned, and would reach the wrong ones.
      throw new SluiceException(
          ErrorCode.SOURCE_UNAVAILABLE,
          "Flink's scheduler has started %d of %d tasks; add slots, or RESUME QUERY with a lower PARALLELISM"
              .formatted(info.getNumberOfParallelSubtasks(), tasks));
    }
    this.host =
        new Host(job, sendsErrors, parameters.getContainingTask(), getRuntimeContext(), output);
    this.task = info.getIndexOfThisSubtask();
    this.stateName = stateName;
    this.inputs = inputs;
    this.shards = ShardKeys.shardsOf(task, tasks);
  }

  /** Called once, before any input, with those of its shards that a checkpoint had. */
  abstract void begin(Map<Integer, byte[]> saved) throws Exception;

  abstract void take(int input, Parcel parcel);

  /** {@code Long.MAX_VALUE} is the end of that input. */
  abstract void advance(int input, long cti);

  /** Says whether all partitions of an input's stream are silent. */
  void setIdle(int input, boolean idle) {}

  /** Called before the barrier is passed on, and so before {@link #snapshot}. */
  abstract void prepare(long checkpoint);

  abstract byte[] snapshot(int shard);

  /** Runs a piece of work in the task's thread. */
  final void work(FailurePolicy.Work piece) throws Exception {
    host.work(
        () -> {
          piece.run();
          host.settle();
        });
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A timer ends with its task.
  final void after(long millis, FailurePolicy.Work piece) {
    processingTimeService.registerTimer(
        processingTimeService.getCurrentProcessingTime() + Math.max(0, millis),
        unused -> work(piece));
  }

  /** Takes out those of its shards that a checkpoint had under this name. */
  final Map<Integer, byte[]> takeSaved(String name) throws Exception {
    Map<Integer, byte[]> saved = new TreeMap<>();
    for (int shard : shards) {
      ValueState<byte[]> state = stateOf(name, shard);
      if (state.value() != null) {
        saved.put(shard, state.value());
        state.clear();
      }
    }
    return saved;
  }

  @Override
  public final void open() throws Exception {
    work(() -> begin(takeSaved(stateName)));
  }

  @Override
  public final void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    work(() -> prepare(checkpoint));
  }

  @Override
  public final void snapshotState(StateSnapshotContext context) throws Exception {
    for (int shard : shards) {
      stateOf(stateName, shard).update(snapshot(shard));
    }
  }

  @Override
  public void close() throws Exception {
    host.close();
    super.close();
  }

  @Override
  @SuppressWarnings("rawtypes") // As Flink declares it.
  public final List<Input> getInputs() {
    return IntStream.range(0, inputs).<Input>mapToObj(ParcelInput::new).toList();
  }

  private ValueState<byte[]> stateOf(String name, int shard) throws Exception {
    setCurrentKey(ShardKeys.of(shard));
    return getPartitionedState(
        new ValueStateDescriptor<>(name, BytePrimitiveArraySerializer.INSTANCE));
  }

  private final class ParcelInput implements Input<Tuple2<Integer, byte[]>> {
    private final int input;

    ParcelInput(int input) {
      this.input = input;
    }

    @Override
    public void processElement(StreamRecord<Tuple2<Integer, byte[]>> record) throws Exception {
      work(() -> take(input, Parcel.of(record)));
    }

    @Override
    public void processWatermark(Watermark mark) throws Exception {
      work(() -> advance(input, mark.getTimestamp()));
    }

    @Override
    public void processWatermarkStatus(WatermarkStatus status) throws Exception {
      work(() -> setIdle(input, status.isIdle()));
    }

    @Override
    public void processLatencyMarker(LatencyMarker marker) {}

    @Override
    public void setKeyContextElement(StreamRecord<Tuple2<Integer, byte[]>> record) {}
  }
}
