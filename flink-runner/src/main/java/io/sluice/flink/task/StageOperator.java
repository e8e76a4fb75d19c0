package io.sluice.flink.task;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import io.sluice.connectors.cluster.Job;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.operator.Operator;
import io.sluice.core.time.InputCtis;
import io.sluice.core.time.TimeGate;
import io.sluice.core.time.TimePolicy;
import io.sluice.core.time.WallClock;
import io.sluice.flink.exchange.Parcel;
import io.sluice.flink.exchange.Sender;
import io.sluice.flink.exchange.StageRoute;
import io.sluice.planner.plan.Stage;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.jspecify.annotations.Nullable;

/** Runs one stage of a plan on the shards of its task. Watermarks are its CTIs. */
public final class StageOperator extends ShardedOperator {
  /**
   * For each of the operator's inputs, {@code portsOfInput} has the stage's ports that it feeds.
   */
  public record Spec(
      Job job,
      boolean sendsErrors,
      Stage stage,
      List<List<Integer>> portsOfInput,
      List<Feeder> feeders,
      boolean feedsStage,
      int tasks,
      StageRoute route,
      ShardUpgrade upgrade)
      implements OperatorMaker.Spec {
    @Override
    public Class<StageOperator> type() {
      return StageOperator.class;
    }

    @Override
    public StageOperator create(StreamOperatorParameters<Tuple2<Integer, byte[]>> parameters) {
      return new StageOperator(parameters, this);
    }
  }

  /**
   * The operator before an input.
   *
   * @param policy the rules of its stream if it is an entrance; a stage has no delay and no timeout
   */
  public record Feeder(TimePolicy policy, int tasks) implements Serializable {}

  /** How often the inputs are moved while they follow the wall clock. */
  private static final long FOLLOWING_MILLIS = 100;

  private final Spec spec;
  private final InputCtis ctis = new InputCtis();
  private final List<InputCtis.Input> times;
  private final int[] silentSenders;
  private final Sender silenceSender;
  private boolean toldSilence;
  private @Nullable StageRun run;
  private long watermark = TimeGate.NO_CTI;
  private boolean timerIsSet;
  private boolean followingTimerIsSet;

  private StageOperator(StreamOperatorParameters<Tuple2<Integer, byte[]>> parameters, Spec spec) {
    super(parameters, spec.job, spec.sendsErrors, "shard-2", spec.portsOfInput.size(), spec.tasks);
    this.spec = spec;
    this.times = spec.feeders.stream().map(feeder -> ctis.add(feeder.policy)).toList();
    this.silentSenders = new int[times.size()];
    this.silenceSender = new Sender(spec.route, task, output, unused -> {});
  }

  @Override
  void begin(Map<Integer, byte[]> saved) throws Exception {
    takeSaved(spec.upgrade.stateName())
        .forEach((shard, state) -> saved.put(shard, spec.upgrade.convert(shard, state)));
    int inputs = spec.portsOfInput.size();
    Map<List<Long>, Map<Integer, byte[]>> byCtis = new HashMap<>();
    saved.forEach(
        (shard, state) ->
            byCtis
                .computeIfAbsent(StageRun.ctisOf(state, inputs), unused -> new TreeMap<>())
                .put(shard, state));
    long[] furthest = RowArrays.repeat(TimeGate.NO_CTI, inputs);
    for (List<Long> ctis : byCtis.keySet()) {
      Arrays.setAll(furthest, input -> Math.max(furthest[input], ctis.get(input)));
    }
    StageRun restored = newRun(furthest, this::passOn);
    byCtis.forEach(
        (ctis, shards) ->
            caughtUp(shards, Longs.toArray(ctis), furthest).forEach(restored::restore));
    run = restored;
    for (int input = 0; input < inputs; input++) {
      times.get(input).advance(furthest[input]);
    }
    host.measure(restored.pipeline::stateBytes);
    if (saved.isEmpty()) {
      restored.pipeline.start();
    }
    watchWallClock();
  }

  /**
   * Tasks may have been saved at different CTIs, if a partition went idle around the barrier. After
   * a rescaling their shards meet, so those that are behind first give the rows that they owe.
   */
  private Map<Integer, byte[]> caughtUp(Map<Integer, byte[]> shards, long[] ctis, long[] furthest) {
    if (Arrays.equals(ctis, furthest)) {
      return shards;
    }
    StageRun behind = newRun(ctis, unused -> {});
    shards.forEach(behind::restore);
    for (int input = 0; input < furthest.length; input++) {
      behind.advance(input, furthest[input]);
    }
    return shards.keySet().stream().collect(Collectors.toMap(shard -> shard, behind::snapshot));
  }

  @Override
  void take(int input, Parcel parcel) {
    if (parcel.silence() == 0) {
      run().take(input, parcel);
      watchWallClock();
    } else {
      silentSenders[input] += parcel.silence();
      setSilent(input, silentSenders[input] == spec.feeders.get(input).tasks);
    }
  }

  @Override
  void advance(int input, long cti) {
    run().advance(input, cti);
    if (cti == Long.MAX_VALUE) {
      times.get(input).end();
    } else {
      times.get(input).advance(cti);
      times.get(input).setSilent(times.get(input).isQuiet(), WallClock.SYSTEM.millis());
    }
    moveSilentInputs();
  }

  @Override
  void setIdle(int input, boolean idle) {
    setSilent(input, idle && times.get(input).mayFollow());
  }

  private void setSilent(int input, boolean silent) {
    times.get(input).setSilent(silent, WallClock.SYSTEM.millis());
    moveSilentInputs();
  }

  @Override
  void prepare(long checkpoint) {
    run().flush();
  }

  @Override
  byte[] snapshot(int shard) {
    return run().snapshot(shard);
  }

  private StageRun newRun(long[] ctis, LongConsumer time) {
    return new StageRun(
        spec.stage, spec.portsOfInput, ctis, host, new Sender(spec.route, task, output, time));
  }

  private void passOn(long cti) {
    if (cti > watermark) {
      watermark = cti;
      output.emitWatermark(new Watermark(cti));
    }
  }

  private void moveSilentInputs() {
    for (int input = 0; input < times.size(); input++) {
      if (times.get(input).follow()) {
        run().advance(input, times.get(input).followed());
      }
    }
    if (spec.feedsStage && toldSilence != ctis.areSilent()) {
      toldSilence = !toldSilence;
      silenceSender.tellSilence(toldSilence);
    }
    watchWallClock();
    if (ctis.followWallClock() && !followingTimerIsSet) {
      followingTimerIsSet = true;
      after(
          FOLLOWING_MILLIS,
          () -> {
            followingTimerIsSet = false;
            times.forEach(time -> time.setSilent(time.isSilent(), WallClock.SYSTEM.millis()));
            moveSilentInputs();
          });
    }
  }

  private void watchWallClock() {
    long due = run().pipeline.wallDeadline();
    if (due != Operator.NO_DEADLINE && !timerIsSet) {
      timerIsSet = true;
      after(
          Math.min(due - WallClock.SYSTEM.millis(), WallClock.LONGEST_ALARM_MILLIS),
          () -> {
            timerIsSet = false;
            if (!run().hasEnded()) {
              run().pipeline.onWallClock(WallClock.SYSTEM.millis());
              watchWallClock();
            }
          });
    }
  }

  private StageRun run() {
    return requireNonNull(run);
  }
}
