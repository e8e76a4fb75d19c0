package io.sluice.connectors.source.mqtt;

import io.sluice.connectors.client.mqtt.Broker;
import io.sluice.connectors.client.mqtt.BrokerLink;
import io.sluice.connectors.client.mqtt.MqttFailures;
import io.sluice.connectors.client.mqtt.WithheldMessages;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.support.Inbox;
import io.sluice.connectors.support.Payloads;
import io.sluice.connectors.support.Reconnector;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.eclipse.paho.client.mqttv3.IMqttToken;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.MqttMessage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection to a broker, subscribed to one filter, from its opening until it is lost. */
final class MqttSubscription implements Reconnector.Link, BrokerLink.Events {
  private static final Logger LOG = LoggerFactory.getLogger(MqttSubscription.class);

  /**
   * What to subscribe to.
   *
   * @param persistent whether the broker keeps a session, and each message until it is acknowledged
   */
  record Request(Broker broker, String clientId, String filter, int qos, boolean persistent) {}

  private final Request request;
  private final BrokerLink link;
  private final Inbox inbox = new Inbox();
  private final CompletableFuture<Void> subscribed = new CompletableFuture<>();
  private boolean sessionWasKept;

  private MqttSubscription(Request request) throws MqttException {
    this.request = request;
    link = new BrokerLink(request.broker(), request.clientId(), this);
    link.client().setManualAcks(request.persistent());
  }

  static MqttSubscription open(Request request) {
    MqttConnectOptions options = request.broker().connectOptions();
    options.setCleanSession(!request.persistent());
    try {
      MqttSubscription subscription = new MqttSubscription(request);
      try {
        subscription.subscribe(options);
        return subscription;
      } catch (MqttException | InterruptedException | RuntimeException e) {
        subscription.close();
        throw e;
      }
    } catch (MqttException | InterruptedException | IllegalArgumentException e) {
      throw MqttFailures.unavailable(
          "subscribe to '" + request.filter() + "'", request.broker(), e);
    }
  }

  boolean sessionWasKept() {
    return sessionWasKept;
  }

  @Override
  public String deliverTo(SourceListener listener) throws InterruptedException {
    return inbox.deliverTo(listener);
  }

  @Override
  public Optional<String> gap() {
    return sessionWasKept ? Optional.empty() : Optional.of("the MQTT broker has kept no session");
  }

  @Override
  public void close() {
    inbox.close();
    link.close();
  }

  @Override
  public void arrived(WithheldMessages.Original original, MqttMessage received)
      throws InterruptedException {
    // A kept session's backlog comes before the answer to SUBSCRIBE, and may not fit the inbox.
    subscribed.complete(null);
    int id = received.getId();
    int qos = received.getQos();
    Message message = new Message(original.payload(), List.of(original.topic(), (long) qos));
    if (request.persistent()) {
      message = message.withAcknowledgement(() -> acknowledge(id, qos));
    }
    if (original.oversized()) {
      inbox.putRejected(Payloads.tooLarge(request.broker().maxMessageSize()), message);
    } else if (link.isMidBurst()) {
      inbox.putMidBurst(message);
    } else {
      inbox.put(message);
    }
  }

  @Override
  public boolean pollStalled() {
    return inbox.pollStalled();
  }

  @Override
  public void lost(String reason) {
    inbox.finish(reason);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Its outcome goes to subscribed or to the inbox.
  private void subscribe(MqttConnectOptions options) throws MqttException, InterruptedException {
    sessionWasKept = link.connect(options);
    CompletableFuture<IMqttToken> answer = new CompletableFuture<>();
    link.client().subscribe(request.filter(), request.qos(), null, BrokerLink.completing(answer));
    answer.whenComplete(
        (token, failure) -> {
          if (failure != null) {
            fail(failure);
          } else if (token.getGrantedQos()[0] == MqttException.REASON_CODE_SUBSCRIBE_FAILED) {
            fail(new MqttException(MqttException.REASON_CODE_SUBSCRIBE_FAILED));
          } else {
            subscribed.complete(null);
          }
        });
    // A broker that has taken the login is there, and only busy, until its silence says otherwise.
    BrokerLink.await(subscribed, Broker.TIMEOUT.plus(request.broker().keepAlive()));
  }

  private void fail(Throwable failure) {
    if (!subscribed.completeExceptionally(failure)) {
      link.lose(failure);
    }
  }

  // Only this connection's client is told: on a later one the same id may be another message.
  private void acknowledge(int id, int qos) {
    try {
      link.client().messageArrivedComplete(id, qos);
    } catch (MqttException e) {
      LOG.debug("The connection is gone, so the broker will send the message again", e);
    }
  }
}
