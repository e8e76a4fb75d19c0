package io.sluice.connectors.source.kafka;

import io.sluice.connectors.spi.Position;
import io.sluice.connectors.spi.SourceListener;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The next offset to read in each partition of a topic. It outlives a connection. */
final class Offsets {
  private final String topic;
  private final Map<Integer, Long> next = new TreeMap<>();
  private Set<Integer> announced = Set.of();

  /** Takes the stored offsets that are this topic's. */
  Offsets(String topic, Map<String, String> stored) {
    this.topic = topic;
    Pattern own = Pattern.compile(Pattern.quote(topic) + "-(\\d{1,9})");
    stored.forEach(
        (partition, offset) -> {
          Matcher name = own.matcher(partition);
          if (name.matches()) {
            next.put(Integer.valueOf(name.group(1)), Long.valueOf(offset));
          }
        });
  }

  boolean isEmpty() {
    return next.isEmpty();
  }

  Optional<Long> find(int partition) {
    return Optional.ofNullable(next.get(partition));
  }

  void retain(Collection<Integer> partitions) {
    next.keySet().retainAll(partitions);
  }

  Position move(int partition, long offset) {
    next.put(partition, offset);
    return new Position(name(partition), Long.toString(offset));
  }

  /** Tells the listener of all partitions, unless it knows them. */
  void announceTo(SourceListener listener) throws InterruptedException {
    if (!announced.equals(next.keySet())) {
      Map<String, String> offsets = new LinkedHashMap<>();
      next.forEach((partition, offset) -> offsets.put(name(partition), offset.toString()));
      listener.onPartitions(offsets);
      announced = Set.copyOf(next.keySet());
    }
  }

  String name(int partition) {
    return topic + "-" + partition;
  }
}
