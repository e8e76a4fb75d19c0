package io.sluice.connectors.client.mqtt;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.client.mqtt.PahoClient.Reply;
import io.sluice.connectors.client.mqtt.PahoClient.Welcome;
import io.sluice.connectors.support.Daemons;
import io.sluice.core.time.WallClock;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.eclipse.paho.mqttv5.common.packet.MqttReturnCode;
import org.jspecify.annotations.Nullable;

/**
 * One Paho client with its threads, for one connection to a broker. It never reconnects. One thread
 * uses and closes it; any may acknowledge, ping or publish. Its lock keeps pings in step with
 * acknowledgements.
 */
public final class BrokerLink {
  /** How many messages a broker may send unacknowledged. With its queue they fit the 65,535 ids. */
  public static final int RECEIVE_MAXIMUM = 64_000;

  /** So many acknowledgements are followed by a ping, whose answer shows how far behind it is. */
  private static final int ACKNOWLEDGEMENTS_PER_PING = 100;

  /** Paho's sender, receiver and callback, and one for connecting and keeping alive. */
  private static final int THREADS = 4;

  private static final long GOODBYE_MILLIS = 500;
  private static final int LARGEST_PACKET = 1 << 28;

  /** The most that a message's packet holds beside its topic and payload. */
  private static final int HEADER_BYTES = 10;

  private final Broker broker;
  private final SessionTerms session;
  private final int version;
  private final ScheduledExecutorService threads;
  private final IncomingQueue incoming = new IncomingQueue();
  private final GuardedNetwork network;
  private final PahoClient client;

  /** What to do at the answer to each ping. */
  private final Queue<Runnable> pings = new ConcurrentLinkedQueue<>();

  /** The reason codes of refused messages by id, until Paho tells of those. */
  private final Map<Integer, Integer> refusals = new ConcurrentHashMap<>();

  private long acknowledged;
  private @Nullable Welcome welcome;

  BrokerLink(Broker broker, SessionTerms session, int version) throws IOException {
    this.broker = broker;
    this.session = session;
    this.version = version;
    String id = session.clientId();

    threads =
        Executors.newScheduledThreadPool(THREADS, task -> Daemons.newThread("mqtt " + id, task));
    network =
        new GuardedNetwork(
            broker.newChannel(),
            incoming,
            in -> new PacketFilter(in, isVersion5(), broker.maxMessageSize(), new Arrivals()));
    client =
        isVersion5()
            ? new Version5Client(id, network, threads)
            : new Version3Client(id, version, network, threads);
    if (!session.receives()) {
      incoming.discard();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It ends with the threads.
  void logIn() throws IOException, InterruptedException {
    Welcome answer = await(client.connect(broker, session), Broker.TIMEOUT);
    welcome = answer;
    long own = broker.keepAlive().toSeconds();
    long period =
        500 * Math.min(own, answer.keepAliveSeconds() == 0 ? own : answer.keepAliveSeconds());
    ping();
    threads.scheduleWithFixedDelay(this::ping, period, period, TimeUnit.MILLISECONDS);
  }

  public boolean isVersion5() {
    return version == Broker.VERSION_5;
  }

  public boolean isUp() {
    return !incoming.ended().isDone();
  }

  /** Whether the broker has said that it had kept the session. */
  public boolean sessionPresent() {
    return requireNonNull(welcome).sessionPresent();
  }

  /** Whether the broker has said that it had no session. In MQTT 3.1 it says neither. */
  public boolean sessionAbsent() {
    return !sessionPresent() && version != Broker.VERSION_3_1;
  }

  /** How many messages may be published at that QoS before the first is acknowledged. */
  public int window(int qos) {
    Welcome said = requireNonNull(welcome);
    return qos == 0
        ? PahoClient.WINDOW
        : Math.min(PahoClient.WINDOW, qos == 1 ? said.window() : said.windowAtQos2());
  }

  /** The highest QoS at which the broker takes messages. */
  public int maximumQos() {
    return requireNonNull(welcome).maximumQos();
  }

  /** Fails once the broker has been silent for longer than the keep-alive allows. */
  public Incoming read() throws IOException, InterruptedException {
    return incoming.take();
  }

  /** Its answer is read as {@link Incoming.Subscribed}. MQTT 3 ignores {@code wantsRetained}. */
  @SuppressWarnings("FutureReturnValueIgnored") // Its outcome goes to the reader.
  public void subscribe(List<String> filters, int qos, boolean wantsRetained) {
    client
        .subscribe(filters, qos, wantsRetained)
        .whenComplete(
            (unused, failure) ->
                incoming.addAtOnce(
                    new Incoming.Subscribed(Optional.ofNullable(failure).map(this::reasonFor))));
  }

  /** Nobody waits for the answer. */
  public void unsubscribe(List<String> filters) {
    var unused = client.unsubscribe(filters);
  }

  /** Completes once the broker has the message, or at QoS 0 once it is sent. */
  public Future<?> publish(String topic, byte[] payload, int qos, boolean retained) {
    long size =
        (long) HEADER_BYTES + topic.getBytes(StandardCharsets.UTF_8).length + payload.length;
    if (size > Math.min(LARGEST_PACKET, requireNonNull(welcome).maximumPacketSize())) {
      return CompletableFuture.failedFuture(
          new BrokerRefusal(
              "takes no message of that size", MqttReturnCode.RETURN_CODE_PACKET_TOO_LARGE));
    }
    return client
        .publish(topic, payload, qos, retained)
        .thenAccept(
            id -> {
              Integer code = refusals.remove(id);
              if (code != null) {
                throw new CompletionException(new BrokerRefusal("refused the message", code));
              }
            });
  }

  /** Waits for a message to be published, but no longer than a silent connection is trusted. */
  public void await(Future<?> outcome) throws IOException, InterruptedException {
    var unused = await(outcome, broker.keepAlive());
  }

  /** Returns once the broker has read all that has been sent. */
  public void awaitPong() throws IOException, InterruptedException {
    CompletableFuture<Boolean> answered = new CompletableFuture<>();
    ping(() -> answered.complete(true));
    await(CompletableFuture.anyOf(answered, incoming.ended()));
    if (!answered.isDone()) {
      throw incoming.ended().join();
    }
  }

  /**
   * Does not block. Only this connection is told: on a later one the id may be another message's.
   */
  public void acknowledge(int id, int qos) {
    if (qos == 1) {
      settle(Reply.PUBACK, id);
    } else if (qos == 2) {
      send(Reply.PUBREC, id);
    }
  }

  /** Its answer is read as {@link Incoming.Pong}. */
  public synchronized void ping() {
    Incoming.Pong pong = new Incoming.Pong(acknowledged, WallClock.SYSTEM.millis());
    ping(() -> incoming.add(pong));
  }

  /** Says goodbye if the broker can hear it; {@code endsSession} needs MQTT 5. */
  public void close(boolean endsSession) {
    incoming.discard();
    if (welcome != null && isUp()) {
      client.disconnect(endsSession);
      // To close with unread input resets the connection, and the broker may miss the last packets.
      incoming
          .ended()
          .completeOnTimeout(new SocketTimeoutException(), GOODBYE_MILLIS, TimeUnit.MILLISECONDS)
          .join();
    }
    // Paho takes this for a lost connection, and ends its threads.
    network.stop();
    threads.shutdown();
  }

  /** The action runs once the broker has read all that has been sent, and must not block. */
  public synchronized void ping(Runnable atAnswer) {
    pings.add(atAnswer);
    send(Reply.PINGREQ, 0);
  }

  /** Sends the packet that frees a place in the broker's window. */
  private synchronized void settle(Reply reply, int id) {
    send(reply, id);
    if (++acknowledged % ACKNOWLEDGEMENTS_PER_PING == 0) {
      ping();
    }
  }

  private void send(Reply reply, int id) {
    if (isUp()) {
      network.announce();
      client.send(reply, id);
    }
  }

  /** Paho's own way of waiting swallows interrupts. */
  private <T> T await(Future<T> outcome, Duration timeout)
      throws IOException, InterruptedException {
    try {
      return outcome.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      throw reasonFor(e);
    } catch (TimeoutException e) {
      throw new SocketTimeoutException();
    }
  }

  /** Of a connection that has ended, Paho knows less than its network. */
  private IOException reasonFor(Throwable failure) {
    Throwable cause =
        failure instanceof ExecutionException || failure instanceof CompletionException
            ? requireNonNull(failure.getCause())
            : failure;
    return cause instanceof BrokerRefusal refusal
        ? refusal
        : incoming.ended().getNow(new IOException(cause.getMessage(), cause));
  }

  private final class Arrivals implements PacketFilter.Listener {
    @Override
    public void onMessage(Incoming.Publish message) {
      incoming.add(message);
    }

    @Override
    public void onRelease(int id) {
      settle(Reply.PUBCOMP, id);
      incoming.add(new Incoming.Release(id));
    }

    @Override
    public void onPong() {
      Optional.ofNullable(pings.poll()).ifPresent(Runnable::run);
    }

    @Override
    public void onFiltersChanged(boolean added) {
      incoming.add(new Incoming.FiltersChanged(added));
    }

    @Override
    public void onRefusal(int id, int code) {
      refusals.put(id, code);
    }
  }
}
