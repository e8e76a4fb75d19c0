package io.sluice.connectors.source.zmq;

import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.support.Daemons;
import io.sluice.connectors.support.Inbox;
import io.sluice.connectors.support.Reconnector;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.zeromq.SocketType;
import org.zeromq.ZContext;
import org.zeromq.ZMQ;

/**
 * One connection to a publisher, from its opening until it is lost. The socket has a thread to
 * itself, since an interrupt would break it.
 */
final class ZmqSubscriber implements Reconnector.Link {
  private static final int POLL_MILLIS = 50;
  private static final int HANDSHAKE_MILLIS = 1_500;
  private static final int ATTEMPTS = 3;
  private static final int QUEUED_MESSAGES = 100;

  /** A frame over the limit is rejected; one this far over it is not even received. */
  private static final long FRAME_ALLOWANCE = 1 << 20;

  private final String server;
  private final byte[] prefix;
  private final int maxMessageSize;
  private final Inbox inbox = new Inbox();
  private final CompletableFuture<Boolean> connected = new CompletableFuture<>();
  private final CompletableFuture<Void> finished;

  private ZmqSubscriber(String server, String prefix, int maxMessageSize) {
    this.server = server;
    this.prefix = prefix.getBytes(StandardCharsets.UTF_8);
    this.maxMessageSize = maxMessageSize;
    this.finished = Daemons.runUndisturbed("zmq " + server, this::run);
  }

  static ZmqSubscriber open(String server, String prefix, int maxMessageSize) {
    // JeroMQ now and then stalls in a handshake that works the next time.
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      ZmqSubscriber subscriber = new ZmqSubscriber(server, prefix, maxMessageSize);
      if (subscriber
          .connected
          .completeOnTimeout(false, HANDSHAKE_MILLIS, TimeUnit.MILLISECONDS)
          .join()) {
        return subscriber;
      }
      subscriber.close();
    }
    throw new SluiceException(
        ErrorCode.SOURCE_UNAVAILABLE,
        "No ZeroMQ publisher answers at " + server + "; start it, or correct SERVER");
  }

  @Override
  public String deliverTo(SourceListener listener) throws InterruptedException {
    return inbox.deliverTo(listener);
  }

  @Override
  public Optional<String> gap() {
    return Optional.of("a ZeroMQ publisher keeps nothing for a subscriber that is away");
  }

  @Override
  public void close() {
    inbox.close();
    finished.join();
  }

  private void run() {
    String reason = "it went away, or sent a message far over --max-message-size";
    try (ZContext context = new ZContext()) {
      ZMQ.Socket socket = context.createSocket(SocketType.SUB);
      socket.setReceiveTimeOut(POLL_MILLIS);
      socket.setRcvHWM(QUEUED_MESSAGES);
      socket.setMaxMsgSize(2L * maxMessageSize + FRAME_ALLOWANCE);
      socket.setTCPKeepAlive(1);
      socket.setIPv6(server.contains("["));
      AtomicBoolean lost = watch(socket);
      socket.subscribe(prefix);
      socket.connect(server);
      while (!inbox.isClosed()) {
        boolean wasLost = lost.get();
        byte[] first = socket.recv();
        if (first != null) {
          receive(first, socket);
        } else if (wasLost) {
          break;
        }
      }
    } catch (InterruptedException | RuntimeException e) {
      reason = e.toString();
    } finally {
      connected.complete(false);
      inbox.finish("Lost the connection to the ZeroMQ publisher " + server + ": " + reason);
    }
  }

  private AtomicBoolean watch(ZMQ.Socket socket) {
    AtomicBoolean lost = new AtomicBoolean();
    socket.setEventHook(
        event -> {
          if (event.getEvent() == org.zeromq.ZMonitor.Event.HANDSHAKE_PROTOCOL) {
            connected.complete(true);
          } else {
            lost.set(true);
          }
        },
        ZMQ.EVENT_HANDSHAKE_PROTOCOL | ZMQ.EVENT_DISCONNECTED | ZMQ.EVENT_CONNECT_RETRIED);
    return lost;
  }

  /** The topic is the first of several frames, or the start of a lone frame up to a space. */
  private void receive(byte[] first, ZMQ.Socket socket) throws InterruptedException {
    int topicLength = first.length;
    ByteArrayOutputStream payload = new ByteArrayOutputStream();
    if (!socket.hasReceiveMore()) {
      int space = prefix.length == 0 ? -1 : indexOfSpace(first, prefix.length - 1);
      topicLength = space < 0 ? prefix.length : space;
      int start = space < 0 ? prefix.length : space + 1;
      payload.write(first, start, first.length - start);
    }
    while (socket.hasReceiveMore()) {
      byte[] frame = socket.recv();
      if (payload.size() <= maxMessageSize) {
        payload.writeBytes(frame);
      }
    }
    String topic = new String(first, 0, topicLength, StandardCharsets.UTF_8);
    inbox.put(new Message(payload.toByteArray(), List.of(topic)));
  }

  private static int indexOfSpace(byte[] frame, int from) {
    return IntStream.range(from, frame.length).filter(i -> frame[i] == ' ').findFirst().orElse(-1);
  }
}
