package io.sluice.connectors.mqtt;

import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.support.Inbox;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.EOFException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.eclipse.paho.client.mqttv3.IMqttDeliveryToken;
import org.eclipse.paho.client.mqttv3.IMqttToken;
import org.eclipse.paho.client.mqttv3.MqttAsyncClient;
import org.eclipse.paho.client.mqttv3.MqttCallback;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.MqttMessage;
import org.eclipse.paho.client.mqttv3.MqttPingSender;
import org.eclipse.paho.client.mqttv3.internal.ClientComms;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;

/** One connection to a broker, subscribed to one filter, from its opening until it is lost. */
final class Subscription implements AutoCloseable {
  /** Paho's sender, receiver and callback, and one for connecting and keeping alive. */
  private static final int THREADS = 4;

  private static final Duration POLL = Duration.ofMillis(50);
  private static final long GOODBYE_MILLIS = 500;
  private static final String UNUSED_FILTER = "sluice/keep-alive";

  private final Broker broker;
  private final ScheduledExecutorService threads;
  private final MqttAsyncClient client;
  private final Inbox inbox = new Inbox();

  /** Set while the listener's slowness keeps Paho from reading. */
  private final AtomicBoolean stalled = new AtomicBoolean();

  private Subscription(Broker broker, String clientId) throws MqttException {
    this.broker = broker;
    threads =
        Executors.newScheduledThreadPool(
            THREADS,
            task -> {
              Thread thread = new Thread(task, "sluice-mqtt " + clientId);
              thread.setDaemon(true);
              return thread;
            });
    client =
        new MqttAsyncClient(
            broker.server(), clientId, new MemoryPersistence(), new NoPings(), threads);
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
              .formatted(filter, broker.server(), explain(e)),
          e);
    }
  }

  /** Gives the listener each message until the connection is lost, and returns why it was. */
  String deliverTo(SourceListener listener) throws InterruptedException {
    return inbox.deliverTo(listener);
  }

  @Override
  public void close() {
    inbox.close();
    // Paho's waits ignore interrupts or spin on them, so it says goodbye on a thread of its own.
    CompletableFuture.runAsync(this::disconnect, Subscription::startDaemon).join();
  }

  private static void startDaemon(Runnable task) {
    Thread thread = new Thread(task, "sluice-mqtt close");
    thread.setDaemon(true);
    thread.start();
  }

  private void disconnect() {
    try {
      client.disconnectForcibly(0, GOODBYE_MILLIS, client.isConnected());
      client.close(true);
    } catch (MqttException | RuntimeException e) {
      System.getLogger(Subscription.class.getName())
          .log(System.Logger.Level.DEBUG, "The MQTT client was already going down", e);
    }
    threads.shutdownNow();
    try {
      threads.awaitTermination(GOODBYE_MILLIS, TimeUnit.MILLISECONDS);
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
      if (stalled.getAndSet(false)) {
        client.unsubscribe(UNUSED_FILTER);
      } else {
        client.checkPing(null, null);
      }
    } catch (MqttException e) {
      lose(e);
    }
  }

  private void lose(Throwable cause) {
    inbox.finish(
        "Lost the connection to the MQTT broker " + broker.server() + ": " + explain(cause));
  }

  private static String explain(Throwable failure) {
    int code = failure instanceof MqttException mqtt ? mqtt.getReasonCode() : -1;
    return switch (code) {
      case MqttException.REASON_CODE_FAILED_AUTHENTICATION,
          MqttException.REASON_CODE_NOT_AUTHORIZED ->
          "it refused the login as not authorized; check USERNAME and PASSWORD";
      case MqttException.REASON_CODE_SUBSCRIBE_FAILED ->
          "it refused the subscription; check the user's rights to the topic";
      case MqttException.REASON_CODE_CLIENT_TIMEOUT -> "it did not answer in time";
      case MqttException.REASON_CODE_SERVER_CONNECT_ERROR ->
          "the connection was refused; start the broker, or name another with --mqtt or CONF_KEY";
      default -> describe(failure.getCause() == null ? failure : failure.getCause());
    };
  }

  private static String describe(Throwable cause) {
    if (cause instanceof EOFException) {
      return "it closed the connection";
    }
    if (cause instanceof UnknownHostException) {
      return "the host is unknown";
    }
    return Objects.requireNonNullElse(cause.getMessage(), cause.toString());
  }

  private final class Callback implements MqttCallback {
    @Override
    public void messageArrived(String topic, MqttMessage received) throws InterruptedException {
      Message message =
          new Message(received.getPayload(), List.of(topic, (long) received.getQos()));
      while (!inbox.offer(message, POLL) && !inbox.isClosed()) {
        stalled.set(true);
      }
    }

    @Override
    public void connectionLost(Throwable cause) {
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
