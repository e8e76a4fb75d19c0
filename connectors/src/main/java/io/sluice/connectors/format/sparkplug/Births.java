package io.sluice.connectors.format.sparkplug;

import io.sluice.connectors.format.decode.DecoderState;
import io.sluice.core.spi.Bytes;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The metrics that each node and device has declared in its last birth, while that holds. */
final class Births {
  /** The declared metrics of one sender. */
  static final class Birth {
    private final Map<Long, Metric> byAlias = new HashMap<>();
    private final Map<String, Metric> byName = new HashMap<>();

    private Birth(List<Metric> metrics) {
      Set<Long> ambiguous = new HashSet<>();
      for (Metric metric : metrics) {
        if (metric.name() != null) {
          byName.put(metric.name(), metric);
          Metric other = metric.alias() == null ? null : byAlias.put(metric.alias(), metric);
          if (other != null && !metric.name().equals(other.name())) {
            ambiguous.add(metric.alias());
          }
        }
      }
      byAlias.keySet().removeAll(ambiguous);
    }

    /** The declaration of the metric with this name, or else this alias. */
    @Nullable Metric find(@Nullable String name, @Nullable Long alias) {
      if (name != null) {
        return byName.get(name);
      }
      return alias == null ? null : byAlias.get(alias);
    }
  }

  static final Birth NONE = new Birth(List.of());

  private final DecoderState state;
  private final Map<String, Birth> parsed = new HashMap<>();

  Births(DecoderState state) {
    this.state = state;
  }

  Birth of(String sender) throws IOException {
    Birth birth = parsed.get(sender);
    if (birth == null) {
      Optional<Bytes> kept = state.get(sender);
      if (kept.isEmpty()) {
        return NONE;
      }
      birth = new Birth(SparkplugPayload.parse(kept.get().toArray(), 0).metrics());
      parsed.put(sender, birth);
    }
    return birth;
  }

  /** Forgets a device, or a node with its devices. */
  void forget(String sender) {
    state.removeAll(sender).forEach(parsed::remove);
  }

  void add(String sender, List<Metric> metrics) throws IOException {
    state.put(sender, Bytes.wrap(SparkplugPayload.declare(metrics)));
  }

  /**
   * Follows a message of a node or its device, and forgets their births if newer ones may exist.
   *
   * @return whether they are kept although only chance may have given the message the right number
   */
  boolean follow(SparkplugTopic topic, SparkplugPayload message) {
    String key = sequenceKey(topic);
    NodeSequence last = state.get(key).map(NodeSequence::read).orElse(null);
    if (last == null) {
      if (topic.isBirth()) {
        state.put(key, NodeSequence.beginning(message.bdSeq(), message).write());
      }
    } else if (topic.isNodeDeath()) {
      if (!last.outlives(message.bdSeq())) {
        forget(topic.nodeSender());
        state.put(key, last.lapsed(NodeSequence.Lapse.DIED).write());
      }
    } else if (message.seq() != NodeSequence.ABSENT && !last.hasPassed(message)) {
      NodeSequence next = last.after(message, topic.isBirth());
      boolean interrupted = !state.isCurrent(key);
      boolean missed = last.mayHaveMissedBirth(message, interrupted);
      if (missed) {
        forget(topic.nodeSender());
        next =
            next.lapsed(
                last.lapse() == NodeSequence.Lapse.NONE ? NodeSequence.Lapse.MISSED : last.lapse());
      }
      state.put(key, next.write());
      return interrupted && !missed && last.mayHaveComeRound(message);
    }
    return false;
  }

  /** Why no birth declares a metric of the topic's sender. */
  NodeSequence.Lapse lapseOf(SparkplugTopic topic) {
    return state
        .get(sequenceKey(topic))
        .filter(unused -> state.get(topic.sender()).isEmpty())
        .map(stored -> NodeSequence.read(stored).lapse())
        .orElse(NodeSequence.Lapse.NONE);
  }

  /** It is forgotten with the node, and unlike a device's key does not end with a slash. */
  private static String sequenceKey(SparkplugTopic topic) {
    return topic.nodeSender() + "seq";
  }
}
