package io.sluice.connectors.mqtt;

import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.support.Daemons;
import io.sluice.connectors.support.Inbox;
import io.sluice.connectors.support.Payloads;
import io.sluice.connectors.support.Reconnector;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.eclipse.paho.client.mqttv3.IMqttDeliveryToken;
import org.eclipse.paho.client.mqttv3.IMqttToken;
import org.eclipse.paho.client.mqttv3.MqttAsyncClient;
import org.eclipse.paho.client.mqttv3.MqttCallback;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.MqttMessage;
import org.eclipse.paho.client.mqttv3.MqttPingSender;
import org.eclipse.paho.client.mqttv3.internal.ClientComms;
import org.eclipse.paho.client.mqttv3.internal.NetworkModule;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection to a broker, subscribed to one filter, from its opening until it is lost. */
final class Subscription implements Reconnector.Link {
  private static final Logger LOG = LoggerFactory.getLogger(Subscription.class);

  /** Paho's sender, receiver and callback, and one for connecting and keeping alive. */
  private static final int THREADS = 4;

  /** Paho waits all of this, even once the last packet has left. */
  private static final long GOODBYE_MILLIS = 50;

  private static final String UNUSED_FILTER = "sluice/keep-alive";

  private final Broker broker;
  private final ScheduledExecutorService threads;
  private final MqttAsyncClient client;
  private final Inbox inbox = new Inbox();
  private final List<GuardedNetwork> networks = new CopyOnWriteArrayList<>();

  /** No longer than Paho's own short queue of messages. */
  private final Queue<PacketFilter.Original> originals = new ConcurrentLinkedQueue<>();

  private Subscription(Broker broker, String clientId) throws MqttException {
    this.broker = broker;
    threads =
        Executors.newScheduledThreadPool(
            THREADS, task -> Daemons.newThread("mqtt " + clientId, task));
    client = new Client(clientId);
    client.setCallback(new Callback());
  }

  static Subscription open(Broker broker, String clientId, String filter, int qos) {
    MqttConnectOptions options = broker.connectOptions();
    try {
      Subscription subscription = new Subscription(broker, clientId);
      try {
        subscription.subscribe(options, filter, qos);
        return subscription;
      } catch (MqttException | RuntimeException e) {
        subscription.close();
        throw e;
      }
    } catch (MqttException | IllegalArgumentException e) {
      throw new SluiceException(
          ErrorCode.SOURCE_UNAVAILABLE,
          "Cannot subscribe to '%s' at the MQTT broker %s: %s"
              .formatted(filter, broker.server(), MqttFailures.explain(e)),
          e);
    }
  }

  @Override
  public String deliverTo(SourceListener listener) throws InterruptedException {
    return inbox.deliverTo(listener);
  }

  @Override
  public void close() {
    inbox.close();
    // An interrupt would cut Paho's goodbye short.
    Daemons.runUndisturbed("mqtt close", this::disconnect).join();
  }

  private void disconnect() {
    networks.forEach(GuardedNetwork::settle);
    try {
      client.disconnectForcibly(0, GOODBYE_MILLIS, client.isConnected());
    } catch (MqttException | RuntimeException e) {
      LOG.debug("The MQTT client was already going down", e);
    }
    threads.shutdownNow();
    try {
      threads.awaitTermination(Broker.TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It ends with the threads.
  private void subscribe(MqttConnectOptions options, String filter, int qos) throws MqttException {
    client.connect(options).waitForCompletion(Broker.TIMEOUT.toMillis());
    IMqttToken subscribed = client.subscribe(filter, qos);
    subscribed.waitForCompletion(Broker.TIMEOUT.toMillis());
    if (subscribed.getGrantedQos()[0] == MqttException.REASON_CODE_SUBSCRIBE_FAILED) {
      throw new MqttException(MqttException.REASON_CODE_SUBSCRIBE_FAILED);
    }
    long period = broker.keepAlive().toMillis() / 4;
    threads.scheduleWithFixedDelay(this::keepAlive, period, period, TimeUnit.MILLISECONDS);
  }

  // A stalled Paho cannot read the answer to a ping, and would drop the connection for it. Any
  // packet keeps the broker content, so it then gets one whose answer can wait.
  private void keepAlive() {
    try {
      if (inbox.pollStalled()) {
        client.unsubscribe(UNUSED_FILTER);
      } else {
        client.checkPing(null, null);
      }
    } catch (MqttException e) {
      lose(e);
    }
  }

  private void lose(@Nullable Throwable cause) {
    String reason = cause == null ? "" : ": " + MqttFailures.explain(cause);
    inbox.finish("Lost the connection to the MQTT broker " + broker.server() + reason);
  }

  private final class Client extends MqttAsyncClient {
    Client(String clientId) throws MqttException {
      super(broker.server(), clientId, new MemoryPersistence(), new NoPings(), threads);
    }

    @Override
    protected NetworkModule[] createNetworkModules(String address, MqttConnectOptions options)
        throws MqttException {
      for (NetworkModule network : super.createNetworkModules(address, options)) {
        networks.add(
            new GuardedNetwork(
                network,
                socket -> new PacketFilter(socket, broker.maxMessageSize(), originals::add)));
      }
      return networks.toArray(NetworkModule[]::new);
    }
  }

  private final class Callback implements MqttCallback {
    @Override
    public void messageArrived(String topic, MqttMessage received) throws InterruptedException {
      PacketFilter.Original original =
          topic.equals(PacketFilter.STAND_IN)
              ? originals.remove()
              : new PacketFilter.Original(topic, false);
      Message message =
          new Message(received.getPayload(), List.of(original.topic(), (long) received.getQos()));
      if (original.oversized()) {
        inbox.putRejected(Payloads.tooLarge(broker.maxMessageSize()), message);
      } else {
        inbox.put(message);
      }
    }

    @Override
    public void connectionLost(@Nullable Throwable cause) {
      lose(cause);
    }

    @Override
    public void deliveryComplete(IMqttDeliveryToken token) {}
  }

  /** Leaves the timing of pings to {@link #keepAlive}. */
  private static final class NoPings implements MqttPingSender {
    @Override
    public void init(ClientComms comms) {}

    @Override
    public void start() {}

    @Override
    public void stop() {}

    @Override
    public void schedule(long delayInMilliseconds) {}
  }
}
