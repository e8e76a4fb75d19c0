package io.sluice.connectors.source.mqtt;

import io.sluice.connectors.client.mqtt.Incoming;
import io.sluice.connectors.client.mqtt.Topics;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The moment in which a session has both its new filters and those that they replace. A broker may
 * then send a message once for each filter that matches, one copy after the other.
 */
final class FilterOverlap {
  private final List<String> filters;
  private Incoming.@Nullable Publish last;
  private long copiesLeft;
  private boolean lasts;

  FilterOverlap(List<String> wanted, List<String> unwanted) {
    filters = Stream.concat(wanted.stream(), unwanted.stream()).toList();
  }

  void saw(Incoming.FiltersChanged change) {
    lasts = change.added();
  }

  /** For each message, in order. */
  boolean isCopy(Incoming.Publish message) {
    if (!lasts) {
      return false;
    }
    if (copiesLeft > 0
        && last != null
        && last.topic().equals(message.topic())
        && Arrays.equals(last.payload(), message.payload())) {
      copiesLeft--;
      return true;
    }
    last = message;
    copiesLeft =
        message.retained()
            ? 0
            : filters.stream().filter(filter -> Topics.overlap(filter, message.topic())).count()
                - 1;
    return false;
  }
}
