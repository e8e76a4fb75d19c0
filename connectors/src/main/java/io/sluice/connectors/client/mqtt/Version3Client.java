package io.sluice.connectors.client.mqtt;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ScheduledExecutorService;
import org.eclipse.paho.client.mqttv3.IMqttActionListener;
import org.eclipse.paho.client.mqttv3.IMqttToken;
import org.eclipse.paho.client.mqttv3.MqttAsyncClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.MqttMessage;
import org.eclipse.paho.client.mqttv3.MqttToken;
import org.eclipse.paho.client.mqttv3.internal.NetworkModule;
import org.eclipse.paho.client.mqttv3.internal.wire.MqttDisconnect;
import org.eclipse.paho.client.mqttv3.internal.wire.MqttPingReq;
import org.eclipse.paho.client.mqttv3.internal.wire.MqttPubAck;
import org.eclipse.paho.client.mqttv3.internal.wire.MqttPubComp;
import org.eclipse.paho.client.mqttv3.internal.wire.MqttPubRec;
import org.eclipse.paho.client.mqttv3.internal.wire.MqttPublish;
import org.eclipse.paho.client.mqttv3.internal.wire.MqttWireMessage;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;
import org.eclipse.paho.mqttv5.common.packet.MqttReturnCode;
import org.slf4j.LoggerFactory;

/** Paho's client of MQTT 3.1 and 3.1.1. */
final class Version3Client implements PahoClient {
  /** Brokers take only a few unfinished exchanges at QoS 2, and do not say how many. */
  private static final int WINDOW_AT_QOS_2 = 10;

  /** The reason codes of MQTT 5 for those from 1 with which MQTT 3 refuses a login. */
  private static final int[] LOGIN_CODES = {0x84, 0x85, 0x88, 0x86, 0x87};

  private interface Request {
    void make(IMqttActionListener listener) throws MqttException;
  }

  private static final class Client extends MqttAsyncClient {
    private final GuardedNetwork network;

    Client(String id, GuardedNetwork network, ScheduledExecutorService threads)
        throws MqttException {
      super(GuardedNetwork.UNUSED_ADDRESS, id, new MemoryPersistence(), new NoPings(), threads);
      this.network = network;
    }

    @Override
    protected NetworkModule[] createNetworkModules(String address, MqttConnectOptions options) {
      return new NetworkModule[] {network};
    }

    void send(MqttWireMessage packet) {
      try {
        comms.sendNoWait(packet, new MqttToken(getClientId()));
      } catch (MqttException e) {
        LoggerFactory.getLogger(Version3Client.class).debug("The connection has ended", e);
      }
    }
  }

  private final Client client;
  private final int version;

  Version3Client(String id, int version, GuardedNetwork network, ScheduledExecutorService threads)
      throws IOException {
    this.version = version;
    try {
      client = new Client(id, network, threads);
    } catch (MqttException | IllegalArgumentException e) {
      throw new IOException("CLIENT_ID cannot be sent: " + e.getMessage(), e);
    }
  }

  @Override
  public CompletableFuture<Welcome> connect(Broker broker, SessionTerms session) {
    MqttConnectOptions options = new MqttConnectOptions();
    options.setMqttVersion(version);
    options.setCleanSession(session.expirySeconds() != SessionTerms.FOR_EVER);
    options.setKeepAliveInterval((int) broker.keepAlive().toSeconds());
    // Paho may count a message as in flight for a moment after it has reported it as delivered.
    options.setMaxInflight(2 * WINDOW);
    broker.username().ifPresent(options::setUserName);
    broker.password().map(String::toCharArray).ifPresent(options::setPassword);
    return request(listener -> client.connect(options, null, listener))
        .handle(
            (token, failure) -> {
              if (failure != null) {
                int code = failure instanceof MqttException known ? known.getReasonCode() : 0;
                throw new CompletionException(
                    code >= 1 && code <= LOGIN_CODES.length
                        ? new BrokerRefusal("refused the login", LOGIN_CODES[code - 1])
                        : failure);
              }
              boolean present = version != Broker.VERSION_3_1 && token.getSessionPresent();
              return new Welcome(present, WINDOW, WINDOW_AT_QOS_2, 2, Long.MAX_VALUE, 0);
            });
  }

  @Override
  public CompletableFuture<Void> subscribe(List<String> filters, int qos, boolean wantsRetained) {
    if (!filters.stream().allMatch(Version3Client::canWrite)) {
      return unwritable(MqttReturnCode.RETURN_CODE_TOPIC_FILTER_NOT_VALID);
    }
    int[] levels = filters.stream().mapToInt(filter -> qos).toArray();
    return request(
            listener -> client.subscribe(filters.toArray(String[]::new), levels, null, listener))
        .thenAccept(token -> BrokerRefusal.checkSubscription(token.getGrantedQos()));
  }

  @Override
  public CompletableFuture<Integer> publish(
      String topic, byte[] payload, int qos, boolean retained) {
    return canWrite(topic)
        ? request(listener -> client.publish(topic, payload, qos, retained, null, listener))
            .thenApply(IMqttToken::getMessageId)
        : unwritable(MqttReturnCode.RETURN_CODE_TOPIC_NAME_INVALID);
  }

  @Override
  public CompletableFuture<?> unsubscribe(List<String> filters) {
    String[] known = filters.stream().filter(Version3Client::canWrite).toArray(String[]::new);
    return request(listener -> client.unsubscribe(known, null, listener));
  }

  @Override
  public void send(Reply reply, int id) {
    client.send(
        switch (reply) {
          case PUBACK -> new MqttPubAck(id);
          case PUBREC -> received(id);
          case PUBCOMP -> new MqttPubComp(id);
          case PINGREQ -> new MqttPingReq();
        });
  }

  @Override
  public void disconnect(boolean endsSession) {
    client.send(new MqttDisconnect());
  }

  private static MqttPubRec received(int id) {
    MqttPublish message = new MqttPublish("", new MqttMessage());
    message.setMessageId(id);
    return new MqttPubRec(message);
  }

  private static boolean canWrite(String topic) {
    return topic.codePoints().allMatch(Topics::suitsEveryVersion);
  }

  private static <T> CompletableFuture<T> unwritable(int code) {
    return CompletableFuture.failedFuture(
        new BrokerRefusal(
            "is spoken to in MQTT 3, in which Sluice cannot name a topic with an emoji or a"
                + " full-width sign",
            code));
  }

  private static CompletableFuture<IMqttToken> request(Request request) {
    CompletableFuture<IMqttToken> outcome = new CompletableFuture<>();
    try {
      request.make(
          new IMqttActionListener() {
            @Override
            public void onSuccess(IMqttToken token) {
              outcome.complete(token);
            }

            @Override
            public void onFailure(IMqttToken token, Throwable failure) {
              outcome.completeExceptionally(failure);
            }
          });
    } catch (MqttException | IllegalArgumentException e) {
      outcome.completeExceptionally(e);
    }
    return outcome;
  }
}
