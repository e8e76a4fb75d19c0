package io.sluice.connectors.client.mqtt;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a {@link BrokerLink} reads for its user. */
public sealed interface Incoming {
  /**
   * A message.
   *
   * @param duplicate whether the broker has tried to send it before
   * @param properties its user properties, if it has any; a name that is repeated has a list
   * @param oversized whether the payload is only its beginning
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared, and must not copy.
  record Publish(
      String topic,
      int qos,
      int id,
      boolean duplicate,
      boolean retained,
      @Nullable Map<String, Object> properties,
      byte[] payload,
      boolean oversized)
      implements Incoming {}

  /** The answer to a subscription. */
  record Subscribed(Optional<IOException> failure) implements Incoming {}

  /** The place among the messages at which the broker has added or removed filters. */
  record FiltersChanged(boolean added) implements Incoming {}

  /** The broker is done with a message that it sent at QoS 2, and may use its id again. */
  record Release(int id) implements Incoming {}

  /**
   * The answer to a ping. All that the broker had sent when it read the ping has come before.
   *
   * @param acknowledged how many messages had been acknowledged before the ping
   * @param askedAt the wall time of the ping
   */
  record Pong(long acknowledged, long askedAt) implements Incoming {}
}
