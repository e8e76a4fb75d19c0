package io.sluice.connectors.source.mqtt;

import io.sluice.connectors.client.mqtt.Broker;
import io.sluice.connectors.client.mqtt.BrokerLink;
import io.sluice.connectors.client.mqtt.MqttFailures;
import io.sluice.core.spi.SluiceException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sessions that brokers keep for journalled streams. */
final class KeptSessions {
  private static final Logger LOG = LoggerFactory.getLogger(KeptSessions.class);

  /** By the stream's identity. */
  private final Map<String, MqttSubscription.Request> current = new ConcurrentHashMap<>();

  /** Notes a stream's session, and removes the one that it had before its topic was changed. */
  void use(String identity, MqttSubscription.Request session) {
    MqttSubscription.Request earlier = current.put(identity, session);
    if (earlier != null && !earlier.clientId().equals(session.clientId())) {
      try {
        remove(earlier);
      } catch (SluiceException e) {
        LOG.warn(e.getMessage());
      }
    }
  }

  void forget(String identity, MqttSubscription.Request session) {
    current.remove(identity);
    remove(session);
  }

  // A broker discards the session of a client that asks for a clean one.
  private static void remove(MqttSubscription.Request session) {
    Broker broker = session.broker();
    try (BrokerLink link = new BrokerLink(broker, session.clientId(), new BrokerLink.Events() {})) {
      link.connect(broker.connectOptions());
    } catch (MqttException | InterruptedException | IllegalArgumentException e) {
      throw MqttFailures.unavailable("remove the session " + session.clientId(), broker, e);
    }
  }
}
