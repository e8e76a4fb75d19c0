package io.sluice.connectors.client.mqtt;

import io.sluice.connectors.support.Daemons;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.eclipse.paho.client.mqttv3.IMqttActionListener;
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

/** One Paho client with its threads, for one connection to a broker. It never reconnects. */
public final class BrokerLink implements AutoCloseable {
  /** What the user of a link is told, on Paho's threads. */
  public interface Events {
    /** May block. Of the message only the id and the QoS are real. */
    default void arrived(WithheldMessages.Original original, MqttMessage message)
        throws InterruptedException {}

    /** Whether {@link #arrived} has had to wait since this was last asked. */
    default boolean pollStalled() {
      return false;
    }

    default void lost(String reason) {}
  }

  private static final Logger LOG = LoggerFactory.getLogger(BrokerLink.class);

  /** Paho's sender, receiver and callback, and one for connecting and keeping alive. */
  private static final int THREADS = 4;

  /** Paho waits all of this, even once the last packet has left. */
  private static final long GOODBYE_MILLIS = 50;

  private static final String UNUSED_FILTER = "sluice/keep-alive";

  private final Broker broker;
  private final Events events;
  private final ScheduledExecutorService threads;
  private final MqttAsyncClient client;
  private final List<GuardedNetwork> networks = new CopyOnWriteArrayList<>();

  private final WithheldMessages withheld = new WithheldMessages();

  private volatile @Nullable PacketFilter packets;

  public BrokerLink(Broker broker, String clientId, Events events) throws MqttException {
    this.broker = broker;
    this.events = events;
    threads =
        Executors.newScheduledThreadPool(
            THREADS, task -> Daemons.newThread("mqtt " + clientId, task));
    client = new Client(clientId);
    client.setCallback(new Callback());
  }

  public MqttAsyncClient client() {
    return client;
  }

  /** Whether more messages have arrived, and are about to be told of. */
  public boolean isMidBurst() {
    PacketFilter current = packets;
    return current != null && current.isMidBurst();
  }

  /** Logs in, and tells whether the broker had kept a session for the client. */
  @SuppressWarnings("FutureReturnValueIgnored") // It ends with the threads.
  public boolean connect(MqttConnectOptions options) throws MqttException, InterruptedException {
    CompletableFuture<IMqttToken> connected = new CompletableFuture<>();
    client.connect(options, null, completing(connected));
    boolean sessionPresent = await(connected, Broker.TIMEOUT).getSessionPresent();
    long period = broker.keepAlive().toMillis() / 4;
    threads.scheduleWithFixedDelay(this::keepAlive, period, period, TimeUnit.MILLISECONDS);
    return sessionPresent;
  }

  public static IMqttActionListener completing(CompletableFuture<IMqttToken> outcome) {
    return new IMqttActionListener() {
      @Override
      public void onSuccess(IMqttToken token) {
        outcome.complete(token);
      }

      @Override
      public void onFailure(IMqttToken token, Throwable failure) {
        outcome.completeExceptionally(failure);
      }
    };
  }

  /** Paho's own way of waiting swallows interrupts. */
  public static <T> T await(Future<T> outcome, Duration timeout)
      throws MqttException, InterruptedException {
    try {
      return outcome.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof MqttException cause ? cause : new MqttException(e.getCause());
    } catch (TimeoutException e) {
      throw new MqttException(MqttException.REASON_CODE_CLIENT_TIMEOUT, e);
    }
  }

  public void lose(@Nullable Throwable cause) {
    String reason = cause == null ? "" : ": " + MqttFailures.explain(cause);
    events.lost("Lost the connection to the MQTT broker " + broker.server() + reason);
  }

  @Override
  public void close() {
    // An interrupt would cut Paho's goodbye short.
    Daemons.runUndisturbed("mqtt close", this::disconnect).join();
  }

  private PacketFilter filter(InputStream socket) {
    PacketFilter filter = new PacketFilter(socket, broker.maxMessageSize(), withheld);
    packets = filter;
    return filter;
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

  // A stalled Paho cannot read the answer to a ping, and would drop the connection for it. Any
  // packet keeps the broker content, so it then gets one whose answer can wait.
  private void keepAlive() {
    try {
      if (events.pollStalled()) {
        client.unsubscribe(UNUSED_FILTER);
      } else {
        client.checkPing(null, null);
      }
    } catch (MqttException e) {
      lose(e);
    }
  }

  private final class Client extends MqttAsyncClient {
    Client(String clientId) throws MqttException {
      super(broker.server(), clientId, new MemoryPersistence(), new NoPings(), threads);
    }

    @Override
    protected NetworkModule[] createNetworkModules(String address, MqttConnectOptions options)
        throws MqttException {
      for (NetworkModule network : super.createNetworkModules(address, options)) {
        networks.add(new GuardedNetwork(network, BrokerLink.this::filter));
      }
      return networks.toArray(NetworkModule[]::new);
    }
  }

  private final class Callback implements MqttCallback {
    @Override
    public void messageArrived(String topic, MqttMessage received) throws InterruptedException {
      WithheldMessages.Original original = withheld.take(received.getQos(), received.getId());
      if (original != null) {
        events.arrived(original, received);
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
