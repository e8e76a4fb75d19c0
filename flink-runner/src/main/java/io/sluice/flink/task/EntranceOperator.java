package io.sluice.flink.task;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.cluster.Job;
import io.sluice.connectors.cluster.TaskReport;
import io.sluice.connectors.format.decode.BatchDecoder;
import io.sluice.connectors.format.decode.DecodeRequest;
import io.sluice.connectors.format.decode.DecodedBatch;
import io.sluice.connectors.intake.Events;
import io.sluice.connectors.intake.Problem;
import io.sluice.connectors.intake.ScanRows;
import io.sluice.connectors.intake.ScanView;
import io.sluice.connectors.intake.TimedStream;
import io.sluice.connectors.spi.Message;
import io.sluice.core.batch.Batch;
import io.sluice.core.operator.Receiver;
import io.sluice.core.time.Admission;
import io.sluice.core.time.TimeGate;
import io.sluice.core.time.WallClock;
import io.sluice.flink.exchange.Sender;
import io.sluice.flink.exchange.StageRoute;
import io.sluice.flink.source.SourceRecord;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.ScanLayout;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.jspecify.annotations.Nullable;

/**
 * Stands behind a stream's source: decodes each message once, passes the events through their time
 * gate, runs each scan's first stage, and gives the CTI as the watermark.
 */
public final class EntranceOperator extends AbstractStreamOperator<Tuple2<Integer, byte[]>>
    implements OneInputStreamOperator<SourceRecord, Tuple2<Integer, byte[]>> {
  private static final long serialVersionUID = 1;

  private static final ListStateDescriptor<byte[]> GATES =
      new ListStateDescriptor<>("gates-1", BytePrimitiveArraySerializer.INSTANCE);

  /** A stage that scans the stream, with the exchange and the route that follow it. */
  public record Branch(PlanNode.Exchange exchange, StageRoute route) implements Serializable {
    PlanNode.Scan scan() {
      return exchange.scans().get(0);
    }
  }

  /** The branches are those of one stream. */
  public record Spec(Job job, boolean sendsErrors, String stream, List<Branch> branches)
      implements OperatorMaker.Spec {
    @Override
    public Class<EntranceOperator> type() {
      return EntranceOperator.class;
    }

    @Override
    public EntranceOperator create(StreamOperatorParameters<Tuple2<Integer, byte[]>> parameters) {
      return new EntranceOperator(parameters, this);
    }
  }

  private record Reading(ScanView view, Receiver stage) {}

  private final transient Host host;
  private final transient TimedStream stream;
  private final transient DecodeRequest request;
  private final transient Function<StreamBinding, StreamBinding> forModel;
  private final transient PartitionGates gates;
  private final transient List<Reading> readings = new ArrayList<>();
  private final boolean usesTime;
  private transient BatchDecoder decoder;
  private transient @Nullable ListState<byte[]> saved;
  private long watermark = TimeGate.NO_CTI;
  private boolean idle;

  private EntranceOperator(
      StreamOperatorParameters<Tuple2<Integer, byte[]>> parameters, Spec spec) {
    super(parameters);
    host =
        new Host(
            spec.job,
            spec.sendsErrors,
            parameters.getContainingTask(),
            getRuntimeContext(),
            output);
    Job.Input input = requireNonNull(spec.job.inputs().get(spec.stream));
    List<PlanNode.Scan> scans = spec.branches.stream().map(Branch::scan).toList();
    StreamBinding binding = host.connectors.stream(input.spec());
    // A scan keeps to the columns that the stream had when its query was made.
    StreamSchema schema = scans.get(0).stream().withColumns(binding.columns());
    List<String> timeFields = schema.timeFields();
    forModel =
        bound -> TimedStream.forModel(bound, input.time(), Iterables.get(timeFields, 1, null));
    stream =
        new TimedStream(
            spec.stream, forModel.apply(binding), input.time(), timeFields, schema.timeFormulas());
    ScanLayout layout = ScanLayout.of(schema, scans, false);
    request =
        new DecodeRequest(layout.selection(), layout.names(), layout.document(), layout.metadata());
    decoder = stream.binding().newDecoder(request);
    gates = new PartitionGates(stream);
    host.measure(gates::stateBytes);
    usesTime = spec.branches.stream().anyMatch(branch -> branch.exchange.usesTime());
    int task = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
    for (Branch branch : spec.branches) {
      PlanNode.Scan scan = branch.scan();
      Sender sender = new Sender(branch.route, task, output, unused -> {});
      readings.add(
          new Reading(
              new ScanView(
                  stream, layout.columnsOf(scan), scan.selection(), branch.exchange.usesTime()),
              new Pipeline(branch.exchange.from().root(), host, sender)
                  .inputs()
                  .get(0)
                  .receiver()));
    }
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    saved = context.getOperatorStateStore().getUnionListState(GATES);
    saved.get().forEach(gates::restore);
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    requireNonNull(saved).update(gates.snapshot(context.getCheckpointId()));
  }

  @Override
  public void processElement(StreamRecord<SourceRecord> record) throws Exception {
    host.work(
        () -> {
          if (record.getValue() instanceof SourceRecord.Messages next) {
            take(next);
          } else if (record.getValue() instanceof SourceRecord.Pulse pulse) {
            take(pulse);
          } else if (record.getValue() instanceof SourceRecord.Rejected rejected) {
            reject(rejected.reason(), rejected.message());
          } else if (record.getValue() instanceof SourceRecord.Missed missed) {
            String reason = "Events may be missing, as " + missed.gap().cause();
            host.lost(new Problem(Problem.Kind.GAP, stream.name(), () -> reason, () -> null));
          } else if (record.getValue() instanceof SourceRecord.Bound bound) {
            decoder = forModel.apply(bound.stream()).newDecoder(request);
          }
          passOn(gates.cti(), gates.isIdle());
        });
  }

  @Override
  public void processWatermark(Watermark mark) {
    if (mark.getTimestamp() == Long.MAX_VALUE) {
      passOn(gates.end(), false);
      passOn(Long.MAX_VALUE, false);
    } else {
      gates.advance(mark.getTimestamp());
      passOn(gates.cti(), gates.isIdle());
    }
  }

  @Override
  public void close() throws Exception {
    host.close();
    super.close();
  }

  private void take(SourceRecord.Messages next) {
    DecodedBatch decoded = decoder.decode(next.messages());
    decoded.rejections().forEach(rejection -> reject(rejection.reason(), rejection.message()));
    if (decoded.rows().size() == 0) {
      return;
    }
    Events events = Events.of(decoded);
    Admission admitted = gates.admit(next.partition(), events, request, WallClock.SYSTEM.now());
    events.reportLost(stream, admitted, host::lost);
    setIdle(false);
    List<ScanRows> scans = new ArrayList<>(readings.size());
    for (Reading reading : readings) {
      scans.add(
          new ScanRows(
              reading.view.keep(admitted, reading.view.dropped(events, admitted, host::lost))));
    }
    ScanRows.steps(scans)
        .forEach(
            (met, first) -> {
              give(scans, rows -> rows.takeBefore(first));
              passOn(Math.min(met, gates.cti()), false);
            });
    give(scans, ScanRows::takeRest);
  }

  private void give(List<ScanRows> scans, Function<ScanRows, @Nullable Batch> part) {
    for (int scan = 0; scan < scans.size(); scan++) {
      Batch batch = part.apply(scans.get(scan));
      if (batch != null) {
        host.reporter.rowsIn += batch.size();
        readings.get(scan).stage.accept(batch);
        readings.get(scan).stage.advance(watermark);
      }
    }
  }

  private void take(SourceRecord.Pulse pulse) {
    gates.take(pulse, WallClock.SYSTEM.now());
    host.reporter.backlog = pulse.backlog();
    host.reporter.trouble = pulse.outage();
    if (usesTime) {
      host.reporter.warning =
          gates
              .withoutCti()
              .map(
                  partition ->
                      "No window closes, as the partition %d of %s has had no event; with IDLE_TIMEOUT on the stream it would not be waited for"
                          .formatted(partition, stream.name()))
              .orElse(null);
    }
  }

  private void reject(String reason, Message message) {
    host.lost(Problem.rejected(stream.name(), reason, message));
  }

  /**
   * Flink ignores the watermarks of an idle task, so it is active for the moment in which it gives
   * one. That moves the CTI only while all others are idle too, as IDLE_TIMEOUT wants.
   */
  private void passOn(long cti, boolean nowIdle) {
    if (cti > watermark) {
      watermark = cti;
      setIdle(false);
      output.emitWatermark(new Watermark(cti));
    }
    setIdle(nowIdle && watermark != Long.MAX_VALUE);
    host.reporter.cti = idle ? TaskReport.NO_INPUT : watermark;
    host.settle();
  }

  private void setIdle(boolean nowIdle) {
    if (idle != nowIdle) {
      idle = nowIdle;
      output.emitWatermarkStatus(idle ? WatermarkStatus.IDLE : WatermarkStatus.ACTIVE);
    }
  }
}
