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
 * CTI follows the slowest one, unless that has been silent for the idle timeout.
 */
final class PartitionTimes {
  private static final class Partition {
    long latest = CtiClock.NONE;
    long heardAt = CtiClock.NEVER;
  }

  private final long idleTimeout;
  private final Map<String, Partition> partitions = new LinkedHashMap<>();

  PartitionTimes(long idleTimeout) {
    this.idleTimeout = idleTimeout;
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

  /** Notes an event, and gives the time that all partitions have reached, or {@code NONE}. */
  long count(String name, long time, long now) {
    Partition own = partitions.computeIfAbsent(name, unused -> new Partition());
    own.latest = Math.max(own.latest, time);
    own.heardAt = now;
    long lowest = own.latest;
    for (Partition partition : partitions.values()) {
      // Silence counts from the first event of any partition, also after a restore.
      partition.heardAt = Math.min(partition.heardAt, now);
      if (now - partition.heardAt < idleTimeout) {
        lowest = Math.min(lowest, partition.latest);
      }
    }
    return lowest;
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
