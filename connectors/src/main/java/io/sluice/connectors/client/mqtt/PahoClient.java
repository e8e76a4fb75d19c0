package io.sluice.connectors.client.mqtt;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.eclipse.paho.mqttv5.client.MqttPingSender;
import org.eclipse.paho.mqttv5.client.internal.ClientComms;

/**
 * What Paho's two clients, which share no type, both do. No call blocks. A result fails with a
 * {@link BrokerRefusal} or with Paho's own exception.
 */
interface PahoClient {
  /**
   * What a broker has said in answer to the login.
   *
   * @param window how many unacknowledged messages it takes at QoS 1, and at QoS 2
   * @param keepAliveSeconds 0 if it has taken the client's
   */
  record Welcome(
      boolean sessionPresent,
      int window,
      int windowAtQos2,
      int maximumQos,
      long maximumPacketSize,
      int keepAliveSeconds) {}

  /** The packets that Paho would send at another time, or not at all. */
  enum Reply {
    PUBACK,
    PUBREC,
    PUBCOMP,
    PINGREQ
  }

  /** The most messages that are published and not yet acknowledged. */
  int WINDOW = 1_000;

  CompletableFuture<Welcome> connect(Broker broker, SessionTerms session);

  /** MQTT 3 sends retained messages whether they are wanted or not. */
  CompletableFuture<Void> subscribe(List<String> filters, int qos, boolean wantsRetained);

  CompletableFuture<?> unsubscribe(List<String> filters);

  /** Gives the message's id. */
  CompletableFuture<Integer> publish(String topic, byte[] payload, int qos, boolean retained);

  void send(Reply reply, int id);

  /** Only says goodbye, and the broker hangs up. Only MQTT 5 can end the session with it. */
  void disconnect(boolean endsSession);

  /** Leaves pings to the link: Paho hangs up when it cannot read the answer for backpressure. */
  final class NoPings implements MqttPingSender, org.eclipse.paho.client.mqttv3.MqttPingSender {
    @Override
    public void init(ClientComms comms) {}

    @Override
    public void init(org.eclipse.paho.client.mqttv3.internal.ClientComms comms) {}

    @Override
    public void start() {}

    @Override
    public void stop() {}

    @Override
    public void schedule(long delayInMilliseconds) {}
  }
}
