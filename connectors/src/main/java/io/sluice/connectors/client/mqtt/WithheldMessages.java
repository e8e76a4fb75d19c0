package io.sluice.connectors.client.mqtt;

import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** The topics and payloads that were kept from Paho, until it tells of their messages. */
public final class WithheldMessages {
  /** An oversized message has only the beginning of its payload. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared, and must not copy.
  public record Original(String topic, byte[] payload, boolean oversized) {}

  private static final int EXACTLY_ONCE = 2;

  /** No longer than Paho's own short queue of messages. */
  private final Queue<Original> inOrder = new ConcurrentLinkedQueue<>();

  /** At QoS 2 a message waits for the broker's release, and others overtake it. */
  private final Map<Integer, Original> unreleased = new ConcurrentHashMap<>();

  void put(int qos, int id, Original original) {
    if (qos == EXACTLY_ONCE) {
      unreleased.put(id, original);
    } else {
      inOrder.add(original);
    }
  }

  /** Null for a message that the broker has released twice. */
  @Nullable Original take(int qos, int id) {
    return qos == EXACTLY_ONCE ? unreleased.remove(id) : inOrder.remove();
  }
}
