package io.sluice.connectors.source.mqtt;

import io.sluice.connectors.client.mqtt.BrokerLink;
import io.sluice.connectors.client.mqtt.Topics;
import io.sluice.connectors.spi.ReturnPath;
import io.sluice.core.text.Units;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Publishes a format's answers on the connection of a source instance. Some brokers hang up on a
 * client that has no right to publish, which loses messages, so it then pauses. Its lock guards
 * all.
 */
final class MqttReturnPath {
  private static final Duration FIRST_PAUSE = Duration.ofMinutes(1);
  private static final Duration LONGEST_PAUSE = Duration.ofDays(1);
  private static final int PAUSE_FACTOR = 10;

  private Duration nextPause = FIRST_PAUSE;
  private long pausedUntil = System.nanoTime();

  /** The topics of this connection's messages that the broker is not known to have got past. */
  private final Queue<String> unconfirmed = new ArrayDeque<>();

  private @Nullable BrokerLink current;

  /** The return path of the messages of a new connection. */
  synchronized ReturnPath over(BrokerLink link) {
    current = link;
    unconfirmed.clear();
    return (topic, payload) -> publish(link, topic, payload);
  }

  /** Notes that the connection is lost, and gives what to add to the reason. */
  synchronized String noteLoss() {
    String topic = unconfirmed.peek();
    if (topic == null) {
      return "";
    }
    Duration pause = nextPause;
    pausedUntil = System.nanoTime() + pause.toNanos();
    nextPause = Collections.min(List.of(pause.multipliedBy(PAUSE_FACTOR), LONGEST_PAUSE));
    return ". The stream had just published to %s, and in case the user may not, it publishes nothing for %s"
        .formatted(topic, Units.DURATION.format(pause.toMillis()));
  }

  private synchronized boolean publish(BrokerLink link, String topic, byte[] payload) {
    // Brokers take a topic that starts with $ for a command to themselves.
    if (!link.isUp()
        || System.nanoTime() - pausedUntil < 0
        || topic.startsWith("$")
        || !Topics.isTopic(topic)
        || unconfirmed.size() >= link.window(0)) {
      return false;
    }
    unconfirmed.add(topic);
    var unused = link.publish(topic, payload, 0, false);
    link.ping(() -> confirm(link));
    return true;
  }

  private synchronized void confirm(BrokerLink link) {
    if (link.equals(current)) {
      unconfirmed.remove();
    }
  }
}
