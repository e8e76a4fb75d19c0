package io.sluice.tck;

import java.time.Duration;
import java.util.UUID;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;
import org.jspecify.annotations.Nullable;

/** Publishes at QoS 1. It connects for its first message, since most cases have none. */
final class CasePublisher implements AutoCloseable {
  private static final int QOS = 1;

  private final String brokerUrl;
  private final Duration timeout;
  private @Nullable MqttClient client;

  CasePublisher(String brokerUrl, Duration timeout) {
    this.brokerUrl = brokerUrl;
    this.timeout = timeout;
  }

  /** Returns once the broker has the message. */
  void publish(String topic, byte[] payload) throws MqttException {
    if (client == null) {
      client = new MqttClient(brokerUrl, "tck-" + UUID.randomUUID(), new MemoryPersistence());
      client.setTimeToWait(timeout.toMillis());
      MqttConnectOptions options = new MqttConnectOptions();
      // Paho wakes a publisher before it stops counting the message as in flight.
      options.setMaxInflight(10_000);
      client.connect(options);
    }
    client.publish(topic, payload, QOS, false);
  }

  @Override
  public void close() throws MqttException {
    if (client != null) {
      if (client.isConnected()) {
        client.disconnect(0);
      }
      client.close(true);
    }
  }
}
