package io.sluice.connectors.sink.mqtt;

import io.sluice.connectors.client.mqtt.Broker;
import io.sluice.connectors.client.mqtt.BrokerLink;
import io.sluice.connectors.client.mqtt.ClientIds;
import io.sluice.connectors.client.mqtt.MqttFailures;
import io.sluice.connectors.support.Payload;
import io.sluice.connectors.support.PayloadWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.eclipse.paho.client.mqttv3.IMqttToken;
import org.eclipse.paho.client.mqttv3.MqttAsyncClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.jspecify.annotations.Nullable;

/** Publishes many messages at a time. It connects when it first has to. */
final class MqttPublisher implements PayloadWriter.Transport<String> {
  private static final int WINDOW = 1_000;

  /** Brokers take only a few unfinished exchanges at QoS 2; Mosquitto takes 20. */
  private static final int WINDOW_AT_QOS_2 = 10;

  /** What a packet holds beside the longest topic. */
  private static final int LARGEST_PAYLOAD = 255 << 20;

  private final Broker broker;

  private final int qos;
  private final boolean retained;
  private @Nullable String clientId;
  private @Nullable BrokerLink link;

  MqttPublisher(Broker broker, int qos, boolean retained) {
    this.broker = broker;

    this.qos = qos;
    this.retained = retained;
  }

  @Override
  public List<String> send(List<Payload<String>> payloads) throws InterruptedException {
    try {
      return publish(connected(), payloads);
    } catch (InterruptedException e) {
      close();
      throw e;
    } catch (MqttException | IllegalArgumentException e) {
      close();
      throw MqttFailures.unavailable("publish to '" + payloads.get(0).address() + "'", broker, e);
    }
  }

  @Override
  public OptionalInt rowsPerWrite() {
    return OptionalInt.of(WINDOW);
  }

  private List<String> publish(MqttAsyncClient client, List<Payload<String>> payloads)
      throws MqttException, InterruptedException {
    List<String> refusals = new ArrayList<>();
    Queue<Future<IMqttToken>> inFlight = new ArrayDeque<>();
    for (Payload<String> payload : payloads) {
      if (payload.body().length > LARGEST_PAYLOAD) {
        refusals.add("The row is larger than an MQTT message can be");
        continue;
      }
      if (inFlight.size() == (qos == 2 ? WINDOW_AT_QOS_2 : WINDOW)) {
        BrokerLink.await(inFlight.remove(), broker.keepAlive());
      }
      CompletableFuture<IMqttToken> delivered = new CompletableFuture<>();
      client.publish(
          payload.address(), payload.body(), qos, retained, null, BrokerLink.completing(delivered));
      inFlight.add(delivered);
    }
    for (Future<IMqttToken> delivered : inFlight) {
      BrokerLink.await(delivered, broker.keepAlive());
    }
    return refusals;
  }

  private MqttAsyncClient connected() throws MqttException, InterruptedException {
    if (link != null && link.client().isConnected()) {
      return link.client();
    }
    close();
    MqttConnectOptions options = broker.connectOptions();
    // Paho may count a message as in flight for a moment after it has reported it as delivered.
    options.setMaxInflight(2 * WINDOW);
    clientId = ClientIds.take(broker.clientId());
    link = new BrokerLink(broker, clientId, new BrokerLink.Events() {});
    link.connect(options);
    return link.client();
  }

  @Override
  public void close() {
    if (link != null) {
      link.close();
      link = null;
    }
    if (clientId != null) {
      ClientIds.release(clientId);
      clientId = null;
    }
  }
}
