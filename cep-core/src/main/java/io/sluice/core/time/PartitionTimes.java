package io.sluice.core.time;

import static java.util.Objects.requireNonNull;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * How far each partition of a source has come. Events are in order only within a partition, so the
 * CTI follows the slowest one, unless that has been silent for a while with nothing left to read.
 * All times of silence are monotonic.
 */
final class PartitionTimes {
  private static final class Partition {
    long latest = CtiClock.NONE;
    long heardAt = CtiClock.NEVER;

    /** The wall time at which it last gave an event from the future, and so had no old backlog. */
    long aheadAt = CtiClock.NONE;

    boolean behind;
  }

  private final long silence;
  private final boolean live;
  private final Map<String, Partition> partitions = new LinkedHashMap<>();

  PartitionTimes(TimePolicy policy) {
    this.silence = policy.silence();
    this.live = policy.live();
  }

  boolean isEmpty() {
    return partitions.isEmpty();
  }

  Set<String> names() {
    return partitions.keySet();
  }

  void set(Set<String> names) {
    partitions.keySet().retainAll(names);
    names.forEach(name -> partitions.computeIfAbsent(name, unused -> new Partition()));
  }

  /** Names those that hold unread messages. The silence of the others counts from now at most. */
  void setBehind(Set<String> names, long now) {
    partitions.forEach(
        (name, partition) -> {
          if (partition.behind) {
            partition.heardAt = now;
          }
          partition.behind = names.contains(name);
        });
  }

  boolean isAnyBehind() {
    return partitions.values().stream().anyMatch(partition -> partition.behind);
  }

  /** Notes an event, and gives the time that all partitions have reached, or {@code NONE}. */
  long count(String name, long time, Moment now) {
    Partition own = partitions.computeIfAbsent(name, unused -> new Partition());
    own.latest = Math.max(own.latest, time);
    own.heardAt = now.monotonic();
    return Math.min(own.latest, reached(now));
  }

  /** As {@link #count}, for an event from the future: it takes its partition up to the others. */
  long countAhead(String name, Moment now) {
    long reached = count(name, furthest(), now);
    requireNonNull(partitions.get(name)).aheadAt = now.wall();
    return reached;
  }

  /** How far the partitions that hold unread messages let the wall clock move the source's time. */
  long limit() {
    return partitions.values().stream()
        .filter(partition -> partition.behind)
        .mapToLong(partition -> Math.max(partition.latest, partition.aheadAt))
        .min()
        .orElse(Long.MAX_VALUE);
  }

  /** The time that they have reached if any is passed over for its silence, or else NONE. */
  long reachedBySilence(Moment now) {
    return partitions.size() > 1
            && partitions.values().stream().anyMatch(partition -> isSilent(partition, now))
        ? reached(now)
        : CtiClock.NONE;
  }

  /**
   * When the next of those that have not reached a time is passed over, if another has reached it.
   */
  long nextSilence(long time, Moment now) {
    long arrived = live ? now.monotonicOf(time + FutureEvents.GRACE_MILLIS) : Long.MIN_VALUE;
    return furthest() < time
        ? CtiClock.NEVER
        : partitions.values().stream()
            .filter(partition -> partition.latest < time)
            .mapToLong(partition -> Math.max(arrived, silentAt(partition, now.monotonic())))
            .filter(passed -> passed > now.monotonic())
            .min()
            .orElse(CtiClock.NEVER);
  }

  /**
   * That of the slowest partition. One that is silent is as far as the furthest, but for an event
   * that may be on its way.
   */
  private long reached(Moment now) {
    long arrived = live ? now.wall() - FutureEvents.GRACE_MILLIS : Long.MAX_VALUE;
    long lowest = Long.MAX_VALUE;
    long highest = CtiClock.NONE;
    for (Partition partition : partitions.values()) {
      lowest =
          Math.min(
              lowest,
              isSilent(partition, now) ? Math.max(partition.latest, arrived) : partition.latest);
      highest = Math.max(highest, partition.latest);
    }
    return Math.min(lowest, highest);
  }

  private boolean isSilent(Partition partition, Moment now) {
    return silentAt(partition, now.monotonic()) <= now.monotonic();
  }

  long furthest() {
    long highest = CtiClock.NONE;
    for (Partition partition : partitions.values()) {
      highest = Math.max(highest, partition.latest);
    }
    return highest;
  }

  private long silentAt(Partition partition, long now) {
    // Silence counts from when it is first asked about, also after a restore.
    partition.heardAt = Math.min(partition.heardAt, now);
    return partition.behind || silence == TimePolicy.OFF
        ? CtiClock.NEVER
        : partition.heardAt + silence;
  }

  /** The partition that holds the others back, if one does. */
  Optional<String> slowest() {
    return partitions.size() < 2
        ? Optional.empty()
        : partitions.entrySet().stream()
            .min(Comparator.comparingLong(entry -> entry.getValue().latest))
            .map(Map.Entry::getKey);
  }

  /** Makes silence count anew, after the source was away. */
  void restartSilence() {
    partitions.values().forEach(partition -> partition.heardAt = CtiClock.NEVER);
  }

  void write(StateWriter state) {
    state.writeInt(partitions.size());
    partitions.forEach(
        (name, partition) -> {
          state.writeValue(name);
          state.writeLong(partition.latest);
        });
  }

  void read(StateReader state) {
    for (int left = state.readInt(); left > 0; left--) {
      Partition partition = new Partition();
      partitions.put((String) requireNonNull(state.readValue()), partition);
      partition.latest = state.readLong();
    }
  }
}
