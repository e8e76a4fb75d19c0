package io.sluice.connectors.source.kafka;

import io.sluice.connectors.spi.Gap;
import io.sluice.connectors.spi.Position;
import io.sluice.connectors.spi.SourceListener;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Where each partition of a topic goes on. It outlives a connection. */
final class Offsets {
  private static final int CAUSES_SHOWN = 3;

  private final String topic;
  private final Map<Integer, StoredOffset> next = new TreeMap<>();

  /** Causes of gaps that the listener has yet to hear of. */
  private final Set<String> gaps = new LinkedHashSet<>();

  private boolean announced;

  /** Takes the stored offsets that are this topic's. */
  Offsets(String topic, Map<String, String> stored) {
    this.topic = topic;
    Pattern own = Pattern.compile(Pattern.quote(topic) + "-(\\d{1,9})");
    stored.forEach(
        (partition, offset) -> {
          Matcher name = own.matcher(partition);
          if (name.matches()) {
            next.put(Integer.valueOf(name.group(1)), StoredOffset.parse(offset));
          }
        });
  }

  boolean isEmpty() {
    return next.isEmpty();
  }

  Optional<StoredOffset> find(int partition) {
    return Optional.ofNullable(next.get(partition));
  }

  void retain(Collection<Integer> partitions) {
    announced &= !next.keySet().retainAll(partitions);
  }

  /** For a record that is given, which brings its position to the listener. */
  Position pass(int partition, StoredOffset after) {
    next.put(partition, after);
    return new Position(name(partition), after.toString());
  }

  /** For what a consumer has passed over after the last record, if anything. */
  void passMarkers(int partition, StoredOffset after) {
    if (find(partition).filter(known -> known.offset() < after.offset()).isPresent()) {
      set(partition, after);
    }
  }

  /** For any other change, which has to be announced. */
  void set(int partition, StoredOffset offset) {
    announced &= offset.equals(next.put(partition, offset));
  }

  void noteGap(String cause) {
    gaps.add(cause);
  }

  /** Tells the listener of the gaps and then of all partitions, unless it knows them. */
  void announceTo(SourceListener listener) throws InterruptedException {
    if (!gaps.isEmpty()) {
      listener.onGap(Gap.sinceLastEvent(summary()));
      gaps.clear();
    }
    if (!announced) {
      Map<String, String> offsets = new LinkedHashMap<>();
      next.forEach((partition, offset) -> offsets.put(name(partition), offset.toString()));
      listener.onPartitions(offsets);
      announced = true;
    }
  }

  String name(int partition) {
    return topic + "-" + partition;
  }

  private String summary() {
    int unshown = gaps.size() - CAUSES_SHOWN;
    return gaps.stream().limit(CAUSES_SHOWN).collect(Collectors.joining("; and "))
        + (unshown > 0 ? "; and likewise in " + unshown + " more partitions" : "");
  }
}
