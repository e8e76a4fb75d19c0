package io.sluice.connectors.client.mqtt;

import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ScheduledExecutorService;
import org.eclipse.paho.mqttv5.client.IMqttToken;
import org.eclipse.paho.mqttv5.client.MqttActionListener;
import org.eclipse.paho.mqttv5.client.MqttAsyncClient;
import org.eclipse.paho.mqttv5.client.MqttConnectionOptions;
import org.eclipse.paho.mqttv5.client.MqttToken;
import org.eclipse.paho.mqttv5.client.internal.ClientComms;
import org.eclipse.paho.mqttv5.client.internal.NetworkModule;
import org.eclipse.paho.mqttv5.client.persist.MemoryPersistence;
import org.eclipse.paho.mqttv5.common.MqttException;
import org.eclipse.paho.mqttv5.common.MqttMessage;
import org.eclipse.paho.mqttv5.common.MqttSubscription;
import org.eclipse.paho.mqttv5.common.packet.MqttDataTypes;
import org.eclipse.paho.mqttv5.common.packet.MqttDisconnect;
import org.eclipse.paho.mqttv5.common.packet.MqttPingReq;
import org.eclipse.paho.mqttv5.common.packet.MqttProperties;
import org.eclipse.paho.mqttv5.common.packet.MqttPubAck;
import org.eclipse.paho.mqttv5.common.packet.MqttPubComp;
import org.eclipse.paho.mqttv5.common.packet.MqttPubRec;
import org.eclipse.paho.mqttv5.common.packet.MqttPublish;
import org.eclipse.paho.mqttv5.common.packet.MqttReturnCode;
import org.eclipse.paho.mqttv5.common.packet.UserProperty;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Paho's client of MQTT 5. */
final class Version5Client implements PahoClient {
  private static final Logger LOG = LoggerFactory.getLogger(Version5Client.class);

  private interface Request {
    void make(MqttActionListener listener) throws MqttException;
  }

  private static final class Client extends MqttAsyncClient {
    Client(String id, MemoryPersistence store, ScheduledExecutorService threads)
        throws MqttException {
      super(GuardedNetwork.UNUSED_ADDRESS, id, store, new NoPings(), threads);
      store.open(id);
    }

    ClientComms comms() {
      return comms;
    }
  }

  private final Client client;

  Version5Client(String id, GuardedNetwork network, ScheduledExecutorService threads)
      throws IOException {
    try {
      client = new Client(id, new MemoryPersistence(), threads);
    } catch (MqttException | IllegalArgumentException e) {
      throw new IOException("CLIENT_ID cannot be sent: " + e.getMessage(), e);
    }
    client.comms().setNetworkModules(new NetworkModule[] {network});
  }

  // The client's own connect would read a window above 32,767 as negative, and never publish.
  @Override
  public CompletableFuture<Welcome> connect(Broker broker, SessionTerms session) {
    MqttConnectionOptions options = new MqttConnectionOptions();
    options.setCleanStart(!session.resumes());
    options.setSessionExpiryInterval(session.expirySeconds());
    options.setReceiveMaximum(BrokerLink.RECEIVE_MAXIMUM);
    options.setKeepAliveInterval((int) broker.keepAlive().toSeconds());
    broker.username().ifPresent(options::setUserName);
    broker.password().ifPresent(text -> options.setPassword(text.getBytes(StandardCharsets.UTF_8)));
    return request(
            listener -> {
              MqttToken token = newToken();
              token.setActionCallback(listener);
              client.comms().connect(options, token);
            })
        .handle(
            (token, failure) -> {
              if (failure != null) {
                throw new CompletionException(loginFailure(failure));
              }
              MqttProperties said = token.getResponseProperties();
              int window = Math.max(1, requireNonNullElse(said.getReceiveMaximum(), -1) & 0xFFFF);
              return new Welcome(
                  token.getSessionPresent(),
                  window,
                  window,
                  requireNonNullElse(said.getMaximumQoS(), 2),
                  requireNonNullElse(said.getMaximumPacketSize(), -1L) & 0xFFFF_FFFFL,
                  requireNonNullElse(said.getServerKeepAlive(), 0) & 0xFFFF);
            });
  }

  /** Retained messages come only for a filter that is new to the session. */
  @Override
  public CompletableFuture<Void> subscribe(List<String> filters, int qos, boolean wantsRetained) {
    MqttSubscription[] all =
        filters.stream()
            .map(filter -> new MqttSubscription(filter, qos))
            .toArray(MqttSubscription[]::new);
    Arrays.stream(all).forEach(each -> each.setRetainHandling(wantsRetained ? 1 : 2));
    return request(listener -> client.subscribe(all, null, listener, new MqttProperties()))
        .thenAccept(token -> BrokerRefusal.checkSubscription(token.getReasonCodes()));
  }

  @Override
  public CompletableFuture<Integer> publish(
      String topic, byte[] payload, int qos, boolean retained) {
    MqttMessage message = new MqttMessage(payload, qos, retained, new MqttProperties());
    return request(listener -> client.publish(topic, message, null, listener))
        .thenApply(IMqttToken::getMessageId);
  }

  @Override
  public CompletableFuture<?> unsubscribe(List<String> filters) {
    return request(
        listener ->
            client.unsubscribe(
                filters.toArray(String[]::new), null, listener, new MqttProperties()));
  }

  @Override
  public void send(Reply reply, int id) {
    try {
      // A token costs more than its packet, and only a ping needs one.
      client
          .comms()
          .getClientState()
          .send(
              switch (reply) {
                case PUBACK -> new MqttPubAck(0, id, null);
                case PUBREC -> new MqttPubRec(0, id, null);
                case PUBCOMP -> new MqttPubComp(0, id, null);
                case PINGREQ -> new MqttPingReq();
              },
              reply == Reply.PINGREQ ? newToken() : null);
    } catch (MqttException e) {
      LOG.debug("The connection has ended", e);
    }
  }

  @Override
  public void disconnect(boolean endsSession) {
    MqttProperties terms = new MqttProperties();
    terms.setSessionExpiryInterval(endsSession ? Long.valueOf(0) : null);
    try {
      client.comms().sendNoWait(new MqttDisconnect(0, terms), newToken());
    } catch (MqttException e) {
      LOG.debug("The connection has ended", e);
    }
  }

  /** Those among a message's encoded properties; a name that is repeated has a list. */
  static @Nullable Map<String, Object> userProperties(byte[] encoded) {
    MqttProperties all = new MqttPublish("", new MqttMessage(), null).getProperties();
    byte[] length = MqttDataTypes.encodeVariableByteInteger(encoded.length);
    try {
      all.decodeProperties(
          new DataInputStream(
              new SequenceInputStream(
                  new ByteArrayInputStream(length), new ByteArrayInputStream(encoded))));
    } catch (IOException | MqttException | RuntimeException e) {
      LOG.debug("The rest of a message's properties cannot be read", e);
    }
    Map<String, List<String>> byName = new LinkedHashMap<>();
    for (UserProperty each : all.getUserProperties()) {
      byName.computeIfAbsent(each.getKey(), name -> new ArrayList<>()).add(each.getValue());
    }
    Map<String, Object> values = new LinkedHashMap<>();
    byName.forEach((name, list) -> values.put(name, list.size() == 1 ? list.get(0) : list));
    return values.isEmpty() ? null : values;
  }

  private static Throwable loginFailure(Throwable failure) {
    int code = failure instanceof MqttException known ? known.getReasonCode() : 0;
    if (code == MqttException.REASON_CODE_INVALID_RETURN_CODE) {
      // It has answered in MQTT 3.
      code = MqttReturnCode.RETURN_CODE_UNSUPPORTED_PROTOCOL_VERSION;
    }
    return BrokerRefusal.isRefusal(code) ? new BrokerRefusal("refused the login", code) : failure;
  }

  private MqttToken newToken() {
    return new MqttToken(client.getClientId());
  }

  private static CompletableFuture<IMqttToken> request(Request request) {
    CompletableFuture<IMqttToken> outcome = new CompletableFuture<>();
    try {
      request.make(
          new MqttActionListener() {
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
