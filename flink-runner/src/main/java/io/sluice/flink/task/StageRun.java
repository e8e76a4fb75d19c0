package io.sluice.flink.task;

import io.sluice.core.operator.Receiver;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.flink.exchange.LateMarker;
import io.sluice.flink.exchange.Parcel;
import io.sluice.flink.exchange.WindowJoiner;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.Stage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The operators of a stage on one task, and how far each of its inputs has come. */
final class StageRun {
  private static final long ENDED = Long.MAX_VALUE;

  final Pipeline pipeline;

  private final List<List<Integer>> portsOfInput;
  private final List<Receiver> ports = new ArrayList<>();
  private final List<WindowJoiner> joiners = new ArrayList<>();
  private final long[] ctis;

  /** An input is all that comes from one operator, as both sides of a self-join do. */
  StageRun(Stage stage, List<List<Integer>> portsOfInput, long[] ctis, Host host, Receiver output) {
    this.pipeline = new Pipeline(stage.root(), host, output);
    this.portsOfInput = portsOfInput;
    this.ctis = ctis.clone();
    for (PlanNode.Exchange exchange : stage.exchanges()) {
      Receiver port = pipeline.ports().get(ports.size());
      if (exchange.joinsWindows()) {
        joiners.add(new WindowJoiner(port));
        port = joiners.get(joiners.size() - 1);
      }
      // The CTI may have gone on without a silent partition, or without one of several inputs.
      if (exchange.usesTime()
          && (ctis.length > 1 || exchange.from().placement() == Stage.Placement.PARTITIONS)) {
        port = new LateMarker(ctis[inputOf(ports.size())], port);
      }
      ports.add(port);
    }
  }

  /** The CTIs at which a shard was saved. */
  static List<Long> ctisOf(byte[] saved, int inputs) {
    return Arrays.stream(new StateReader(saved).readLongs(inputs)).boxed().toList();
  }

  void take(int input, Parcel parcel) {
    Receiver port = ports.get(parcel.port());
    parcel.batches().forEach(port::accept);
    // Even an unchanged CTI tells the operators that an update is complete.
    port.advance(ctis[input]);
  }

  /** After a restore, watermarks begin again from below. */
  void advance(int input, long cti) {
    if (cti > ctis[input]) {
      ctis[input] = cti;
      for (int port : portsOfInput.get(input)) {
        if (cti == ENDED) {
          ports.get(port).finish();
        } else {
          ports.get(port).advance(cti);
        }
      }
    }
  }

  boolean hasEnded() {
    return Arrays.stream(ctis).allMatch(cti -> cti == ENDED);
  }

  void flush() {
    joiners.forEach(WindowJoiner::flush);
  }

  byte[] snapshot(int shard) {
    StateWriter state = new StateWriter();
    state.writeLongs(ctis, ctis.length);
    if (!hasEnded()) {
      state.writeBytes(pipeline.snapshot(shard));
    }
    return state.toBytes();
  }

  /** The shard must have been saved at this run's CTIs. */
  void restore(int shard, byte[] saved) {
    StateReader state = new StateReader(saved);
    state.readLongs(ctis.length);
    if (!hasEnded()) {
      pipeline.restore(shard, state.readBytes());
    }
  }

  private int inputOf(int port) {
    return IntStream.range(0, ctis.length)
        .filter(input -> portsOfInput.get(input).contains(port))
        .findFirst()
        .orElseThrow();
  }
}
