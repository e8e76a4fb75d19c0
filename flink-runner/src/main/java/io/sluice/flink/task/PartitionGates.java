package io.sluice.flink.task;

import io.sluice.connectors.format.decode.DecodeRequest;
import io.sluice.connectors.intake.Events;
import io.sluice.connectors.intake.TimeAssigner;
import io.sluice.connectors.intake.TimedStream;
import io.sluice.core.batch.Batch;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.time.Admission;
import io.sluice.core.time.Moment;
import io.sluice.core.time.TimeGate;
import io.sluice.core.time.TimePolicy;
import io.sluice.core.time.WallClock;
import io.sluice.flink.source.SourceRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/**
 * The time gates of the partitions that one task reads. Each judges events by its own CTI, so that
 * a replay gives the same events however the partitions interleave.
 */
final class PartitionGates {
  /** An end edge names its start edge by arrival, so partitions must not share those numbers. */
  private static final int ARRIVAL_BITS = 44;

  private static final long NOT_QUIET = Long.MAX_VALUE;

  /** After a longer gap the task has stood still, and its partitions may have filled meanwhile. */
  private static final long LONGEST_PULSE_GAP_MILLIS = 1000;

  private final TimedStream stream;
  private final Map<Integer, Partition> partitions = new TreeMap<>();

  /** What the last checkpoint had of partitions that this task has not been given, so far. */
  private final Map<Integer, Saved> unclaimed = new HashMap<>();

  private boolean settled;
  private long longestSilence;
  private Moment lastPulse = WallClock.SYSTEM.now();

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Saved(long checkpoint, byte[] gate) {}

  private static final class Partition {
    final TimeAssigner entrance;
    long quietSince = NOT_QUIET;

    Partition(TimeAssigner entrance) {
      this.entrance = entrance;
    }
  }

  PartitionGates(TimedStream stream) {
    this.stream = stream;
  }

  Admission admit(int number, Events events, DecodeRequest request, Moment now) {
    Partition partition = partition(number);
    // Only the time that pulses vouch for is idle time; the rest may have been back-pressure.
    partitions.values().forEach(each -> each.entrance.gate().setConnected(false, lastPulse));
    partition.quietSince = NOT_QUIET;
    Admission admitted = partition.entrance.admit(events, request, now);
    return new Admission(
        renumbered(admitted.batch(), (long) number << ARRIVAL_BITS),
        admitted.rejected(),
        admitted.late(),
        admitted.cti());
  }

  void take(SourceRecord.Pulse pulse, Moment now) {
    boolean unbroken = now.monotonic() - lastPulse.monotonic() <= LONGEST_PULSE_GAP_MILLIS;
    boolean streamQuiet = unbroken && pulse.streamQuiet();
    for (int number : pulse.partitions()) {
      Partition partition = partition(number);
      if (!pulse.quiet().contains(number)) {
        partition.quietSince = NOT_QUIET;
      } else if (partition.quietSince == NOT_QUIET || !(unbroken || isIdle(partition))) {
        partition.quietSince = now.monotonic();
      }
      partition.entrance.gate().setConnected(streamQuiet, streamQuiet ? now : lastPulse);
      partition.entrance.gate().tick(now);
    }
    lastPulse = now;
    longestSilence = pulse.longestSilence();
    settled = pulse.settled();
    if (settled) {
      unclaimed.clear();
    }
  }

  void advance(long cti) {
    gates().forEach(gate -> gate.advance(cti));
  }

  /** The CTI to pass on before the end. */
  long end() {
    return gates().mapToLong(TimeGate::end).max().orElse(TimeGate.NO_CTI);
  }

  /** Whether it has no partition that the others must wait for. */
  boolean isIdle() {
    return settled && partitions.values().stream().allMatch(this::isIdle);
  }

  /** That of the slowest partition, or while all are idle, of the one that is furthest. */
  long cti() {
    if (!settled) {
      return TimeGate.NO_CTI;
    }
    return isIdle()
        ? gates().mapToLong(TimeGate::cti).max().orElse(TimeGate.NO_CTI)
        : leavingGrace(
            partitions.values().stream()
                .filter(partition -> !isIdle(partition))
                .mapToLong(partition -> partition.entrance.gate().cti())
                .min()
                .orElseThrow());
  }

  /**
   * Flink does not wait for a silent partition, so each other task leaves time for an event that is
   * on its way there. It begins before that partition counts as silent, as tasks look at other
   * times.
   */
  private long leavingGrace(long cti) {
    TimePolicy time = stream.time();
    boolean followed =
        time.eventTime()
            && time.grace() > 0
            && longestSilence > Math.max(0, time.silence() - 2 * time.grace());
    return followed && cti <= lastPulse.wall() + time.grace()
        ? Math.min(cti, lastPulse.wall() - time.grace())
        : cti;
  }

  /** A partition that holds every window open, as it has had no event. */
  Optional<Integer> withoutCti() {
    return partitions.entrySet().stream()
        .filter(entry -> entry.getValue().entrance.gate().cti() == TimeGate.NO_CTI)
        .filter(entry -> entry.getValue().quietSince != NOT_QUIET)
        .filter(entry -> stream.time().silence() == TimePolicy.OFF)
        .map(Map.Entry::getKey)
        .findFirst();
  }

  long stateBytes() {
    return gates().mapToLong(TimeGate::stateBytes).sum();
  }

  /** Every task gets all entries back, as it cannot know which partitions it will be given. */
  List<byte[]> snapshot(long checkpoint) {
    Map<Integer, Saved> all = new HashMap<>(unclaimed);
    partitions.forEach(
        (number, partition) ->
            all.put(number, new Saved(checkpoint, partition.entrance.gate().snapshot())));
    List<byte[]> entries = new ArrayList<>();
    all.forEach(
        (number, saved) -> {
          StateWriter entry = new StateWriter();
          entry.writeInt(number);
          entry.writeLong(saved.checkpoint);
          entry.writeBytes(saved.gate);
          entries.add(entry.toBytes());
        });
    return entries;
  }

  void restore(byte[] bytes) {
    StateReader entry = new StateReader(bytes);
    unclaimed.merge(
        entry.readInt(),
        new Saved(entry.readLong(), entry.readBytes()),
        BinaryOperator.maxBy(Comparator.comparingLong(Saved::checkpoint)));
  }

  private Partition partition(int number) {
    return partitions.computeIfAbsent(
        number,
        unused -> {
          TimeAssigner entrance = new TimeAssigner(stream, Host.MAX_STATE_BYTES / 2);
          Saved saved = unclaimed.remove(number);
          if (saved != null) {
            entrance.gate().restore(saved.gate);
          }
          return new Partition(entrance);
        });
  }

  private boolean isIdle(Partition partition) {
    return stream.time().eventTime()
        && partition.quietSince != NOT_QUIET
        && lastPulse.monotonic() - partition.quietSince >= stream.time().silence();
  }

  private Stream<TimeGate> gates() {
    return partitions.values().stream().map(partition -> partition.entrance.gate());
  }

  private static Batch renumbered(Batch batch, long base) {
    Batch moved = batch.withArrivalsFrom(base + batch.arrival(0));
    if (!batch.hasLifetimes()) {
      return moved;
    }
    long[] closed = new long[batch.size()];
    Arrays.setAll(
        closed, row -> batch.isEndEdge(row) ? base + batch.closedArrival(row) : Batch.NO_ARRIVAL);
    return moved.withClosedArrivals(closed);
  }
}
