package io.sluice.connectors.client.mqtt;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.UnknownHostException;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A WebSocket to a broker. Java's client answers pings and joins the frames. */
final class WebSocketChannel extends InputStream implements BrokerChannel, WebSocket.Listener {
  private static final String DEFAULT_PATH = "/mqtt";

  private final BrokerAddress address;
  private final HttpClient client;
  private final Duration patience;
  private final CompletableFuture<WebSocket> socket = new CompletableFuture<>();

  /** Holds one part of a message at a time, and then the end. */
  private final BlockingQueue<Part> parts = new LinkedBlockingQueue<>();

  private ByteBuffer unread = ByteBuffer.allocate(0);

  private record Part(ByteBuffer bytes, @Nullable IOException end) {}

  WebSocketChannel(BrokerAddress address, HttpClient client, Duration patience) {
    this.address = address;
    this.client = client;
    this.patience = patience;
  }

  @Override
  public void open() throws IOException {
    await(
        client
            .newWebSocketBuilder()
            .subprotocols("mqtt")
            .connectTimeout(Broker.TIMEOUT)
            .buildAsync(uri(), this));
  }

  @Override
  public InputStream input() {
    return this;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    while (!unread.hasRemaining()) {
      unread = nextPart();
      socket.join().request(1);
    }
    int count = Math.min(length, unread.remaining());
    unread.get(target, offset, count);
    return count;
  }

  @Override
  public int read() throws IOException {
    return readNBytes(1)[0] & 0xFF;
  }

  @Override
  public OutputStream output() {
    return new OutputStream() {
      @Override
      public void write(int value) throws IOException {
        write(new byte[] {(byte) value});
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        await(socket.join().sendBinary(ByteBuffer.wrap(bytes, offset, length), true));
      }
    };
  }

  @Override
  public void close() {
    var unused = socket.thenAccept(WebSocket::abort);
    end(new EOFException());
  }

  @Override
  public void onOpen(WebSocket opened) {
    socket.complete(opened);
    opened.request(1);
  }

  @Override
  public @Nullable CompletionStage<?> onBinary(WebSocket unused, ByteBuffer bytes, boolean last) {
    parts.add(new Part(ByteBuffer.allocate(bytes.remaining()).put(bytes).flip(), null));
    return null;
  }

  @Override
  public @Nullable CompletionStage<?> onClose(WebSocket unused, int status, String reason) {
    end(new EOFException());
    return null;
  }

  @Override
  public void onError(WebSocket unused, Throwable failure) {
    end(failure instanceof IOException known ? known : new IOException(failure));
  }

  private ByteBuffer nextPart() throws IOException {
    try {
      Part next = parts.poll(patience.toMillis(), TimeUnit.MILLISECONDS);
      if (next == null) {
        throw new SocketTimeoutException();
      }
      if (next.end != null) {
        parts.add(next);
        throw next.end;
      }
      return next.bytes;
    } catch (InterruptedException e) {
      throw new InterruptedIOException();
    }
  }

  private void end(IOException reason) {
    parts.add(new Part(ByteBuffer.allocate(0), reason));
  }

  private URI uri() throws UnknownHostException {
    String resource = (address.resource().startsWith("/") ? "" : DEFAULT_PATH) + address.resource();

    // Java's client does not tell an unknown host from a refusal, and takes no name with an
    // underscore.
    InetAddress found = InetAddress.getByName(address.host());
    String number =
        found instanceof Inet6Address ? "[" + found.getHostAddress() + "]" : found.getHostAddress();
    String host = address.suitsUri() ? address.host() : number;
    return URI.create(address.scheme() + "://" + host + ":" + address.portOrDefault() + resource);
  }

  private static void await(Future<?> outcome) throws IOException {
    try {
      outcome.get();
    } catch (InterruptedException e) {
      throw new InterruptedIOException();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException known ? known : new IOException(e.getCause());
    }
  }
}
