package io.sluice.gateway.http;

import io.sluice.driver.protocol.Call;
import io.sluice.driver.protocol.CallCodec;
import io.sluice.driver.protocol.Protocol;
import io.sluice.driver.protocol.ReplyCodec;
import io.sluice.gateway.session.CallService;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.eclipse.jetty.io.AbstractConnection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.io.ssl.SslConnection;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.FutureCallback;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves {@link Protocol#SOCKET_PROTOCOL}. One thread waits for the socket, runs the call and
 * writes its reply, as a hand-over costs more than a small statement. At any trouble it closes, and
 * the driver's POST then gets the reply or the reason.
 */
final class CallConnection extends AbstractConnection {
  /** Longer than the driver keeps an idle socket. */
  static final long IDLE_MILLIS = 3_000;

  private static final Logger LOG = LoggerFactory.getLogger(CallConnection.class);

  private final ByteBuffer received;
  private final UnsentAnswers unsent;
  private final Supplier<Optional<CallService>> admitted;
  private volatile Runnable wake = () -> {};

  CallConnection(
      EndPoint socket,
      Executor threads,
      UnsentAnswers unsent,
      int maxCallBytes,
      Supplier<Optional<CallService>> admitted) {
    super(socket, threads);
    this.received = BufferUtil.allocate(Integer.BYTES + maxCallBytes);
    this.unsent = unsent;
    this.admitted = admitted;
  }

  @Override
  public void onOpen() {
    super.onOpen();
    try {
      getExecutor().execute(this::serve);
    } catch (RejectedExecutionException noRoom) {
      close();
    }
  }

  @Override
  public void onClose() {
    super.onClose();
    wake.run();
  }

  /** Never called, since it does not ask Jetty's selector. */
  @Override
  public void onFillable() {}

  private void serve() {
    EndPoint wire =
        getEndPoint() instanceof SslConnection.DecryptedEndPoint decrypted
            ? decrypted.getSslConnection().getEndPoint()
            : getEndPoint();
    try (Selector readable = Selector.open()) {
      wake = readable::wakeup;
      ((SelectableChannel) wire.getTransport()).register(readable, SelectionKey.OP_READ);
      while (true) {
        Call call = CallCodec.decode(receive(readable));
        CallService calls =
            admitted.get().orElseThrow(() -> new IOException("The login has lapsed"));
        unsent.add();
        try {
          send(
              ReplyCodec.encode(
                  calls.answerBlocking(call).get(IDLE_MILLIS, TimeUnit.MILLISECONDS)));
        } finally {
          unsent.remove();
        }
      }
    } catch (IOException | ExecutionException | TimeoutException | CancelledKeyException e) {
      LOG.debug("A driver's socket ends", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      close();
    }
  }

  private byte[] receive(Selector readable) throws IOException {
    BufferUtil.clear(received);
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(IDLE_MILLIS);
    // No call comes before the reply to the last, so it waits before it reads.
    for (int filled = 0; !isWhole(); filled = getEndPoint().fill(received)) {
      if (filled < 0
          || System.nanoTime() - deadline > 0
          || (filled == 0 && readable.select(key -> {}, IDLE_MILLIS) == 0)) {
        throw new EOFException();
      }
    }
    return BufferUtil.toArray(received.position(Integer.BYTES));
  }

  private boolean isWhole() throws ProtocolException {
    if (received.remaining() < Integer.BYTES) {
      return false;
    }
    int length = received.getInt(0);
    int found = received.remaining() - Integer.BYTES;
    if (length < found || length > received.capacity() - Integer.BYTES) {
      throw new ProtocolException("A call of " + length + " bytes");
    }
    return length == found;
  }

  private void send(ByteBuffer reply)
      throws InterruptedException, ExecutionException, TimeoutException {
    FutureCallback written = new FutureCallback();
    getEndPoint()
        .write(
            written,
            ByteBuffer.allocate(Integer.BYTES + reply.remaining())
                .putInt(reply.remaining())
                .put(reply)
                .flip());
    written.get(IDLE_MILLIS, TimeUnit.MILLISECONDS);
  }
}
