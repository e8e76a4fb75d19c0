package io.sluice.connectors.sink.mqtt;

import io.sluice.connectors.client.mqtt.Broker;
import io.sluice.connectors.client.mqtt.BrokerLink;
import io.sluice.connectors.client.mqtt.BrokerRefusal;
import io.sluice.connectors.client.mqtt.ClientIds;
import io.sluice.connectors.client.mqtt.MqttFailures;
import io.sluice.connectors.client.mqtt.SessionTerms;
import io.sluice.connectors.support.Payload;
import io.sluice.connectors.support.PayloadWriter;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Future;
import org.eclipse.paho.mqttv5.common.packet.MqttReturnCode;
import org.jspecify.annotations.Nullable;

/** Publishes many messages at a time. It connects when it first has to. */
final class MqttPublisher implements PayloadWriter.Transport<String> {
  private static final int ROWS_PER_WRITE = 1_000;

  /** The refusals that are a message's own fault. Any other may pass. */
  private static final Set<Integer> FINAL_REFUSALS =
      Set.of(
          MqttReturnCode.RETURN_CODE_TOPIC_NAME_INVALID,
          MqttReturnCode.RETURN_CODE_PACKET_TOO_LARGE,
          MqttReturnCode.RETURN_CODE_PAYLOAD_FORMAT_INVALID);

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
    } catch (IOException e) {
      close();

      throw MqttFailures.unavailable("publish to '" + payloads.get(0).address() + "'", broker, e);
    }
  }

  @Override
  public OptionalInt rowsPerWrite() {
    return OptionalInt.of(ROWS_PER_WRITE);
  }

  private List<String> publish(BrokerLink open, List<Payload<String>> payloads)
      throws IOException, InterruptedException {
    int level = Math.min(qos, open.maximumQos());
    List<String> refusals = new ArrayList<>();
    Queue<Future<?>> inFlight = new ArrayDeque<>();
    for (Payload<String> payload : payloads) {
      if (inFlight.size() == open.window(level)) {
        await(open, inFlight.remove(), refusals);
      }
      inFlight.add(open.publish(payload.address(), payload.body(), level, retained));
    }
    for (Future<?> outcome : inFlight) {
      await(open, outcome, refusals);
    }
    if (level == 0) {
      open.awaitPong();
    }
    return refusals;
  }

  private static void await(BrokerLink open, Future<?> outcome, List<String> refusals)
      throws IOException, InterruptedException {
    try {
      open.await(outcome);
    } catch (BrokerRefusal e) {
      if (!FINAL_REFUSALS.contains(e.code()) || !open.isUp()) {
        throw e;
      }
      refusals.add("The MQTT broker cannot take the row: " + e.getMessage());
    }
  }

  private BrokerLink connected() throws IOException, InterruptedException {
    if (link == null || !link.isUp()) {
      close();
      clientId = ClientIds.take(broker.clientId());
      link = broker.connect(SessionTerms.clean(clientId));
    }
    return link;
  }

  @Override
  public void close() {
    if (link != null) {
      link.close(true);
      link = null;
    }
    if (clientId != null) {
      ClientIds.release(clientId);
      clientId = null;
    }
  }
}
