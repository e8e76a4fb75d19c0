package io.sluice.connectors.source.mqtt;

import io.sluice.connectors.client.mqtt.Broker;
import io.sluice.connectors.client.mqtt.MqttFailures;
import io.sluice.connectors.client.mqtt.SessionTerms;
import io.sluice.core.spi.SluiceException;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sessions that brokers keep for journalled streams. */
final class KeptSessions {
  private static final Logger LOG = LoggerFactory.getLogger(KeptSessions.class);

  record Kept(Broker broker, String clientId) {}

  /** By the stream's identity. */
  private final Map<String, Kept> current = new ConcurrentHashMap<>();

  /** The identities whose sessions have gone to instances that end them themselves. */
  private final Set<String> released = ConcurrentHashMap.newKeySet();

  /**
   * By identity, the session that a stream had under another address, perhaps of the same broker.
   */
  private final Map<String, Kept> elsewhere = new ConcurrentHashMap<>();

  /** By identity, what the failed attempts to resume a stream have found. */
  private final Map<String, MqttSession.Loss> losses = new ConcurrentHashMap<>();

  /** Notes a stream's session, and removes one that it had under another client id. */
  void use(String identity, Kept session) {
    Kept earlier = current.put(identity, session);
    if (earlier != null && !earlier.clientId().equals(session.clientId())) {
      removeOrWarn(earlier);
    } else if (earlier != null && !earlier.broker().server().equals(session.broker().server())) {
      elsewhere.putIfAbsent(identity, earlier);
      losses.remove(identity);
    }
  }

  void failed(String identity, MqttSession.Loss loss) {
    losses.put(identity, loss);
  }

  /** Gives it to the next attempt. */
  MqttSession.Loss untoldLoss(String identity) {
    return Objects.requireNonNullElse(losses.remove(identity), MqttSession.Loss.NONE);
  }

  /** A broker that had no session for the stream is another one, so the former's is removed. */
  void connected(String identity, boolean toNewSession) {
    Kept former = elsewhere.remove(identity);
    if (former != null && toNewSession) {
      removeOrWarn(former);
    }
  }

  /** Removes the session that the stream has used, or else the one that it would. */
  void forget(String identity, Kept usual) {
    losses.remove(identity);
    Kept used = Objects.requireNonNullElse(current.remove(identity), usual);
    Kept former = elsewhere.remove(identity);
    if (!released.remove(identity)) {
      Optional.ofNullable(former).ifPresent(KeptSessions::removeOrWarn);
      remove(used);
    }
  }

  /** Leaves the session alone when the stream's identity is forgotten. */
  void release(String identity) {
    if (current.containsKey(identity)) {
      released.add(identity);
    }
  }

  private static void removeOrWarn(Kept session) {
    try {
      remove(session);
    } catch (SluiceException e) {
      LOG.warn(e.getMessage());
    }
  }

  // A broker discards the session of a client that asks for a clean one.
  private static void remove(Kept session) {
    try {
      session.broker().connect(SessionTerms.clean(session.clientId())).close(true);
    } catch (IOException | InterruptedException e) {
      throw MqttFailures.unavailable(
          "remove the session " + session.clientId(), session.broker(), e);
    }
  }
}
