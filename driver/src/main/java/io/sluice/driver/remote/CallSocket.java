package io.sluice.driver.remote;

import io.sluice.driver.protocol.Protocol;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Socket;
import java.nio.ByteBuffer;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;

/** A socket that has been upgraded to {@link Protocol#SOCKET_PROTOCOL}. For one call at a time. */
final class CallSocket implements Closeable {
  private final Socket plain;
  private final Socket socket;
  private final DataInputStream replies;

  private CallSocket(Socket plain, Socket socket) throws IOException {
    this.plain = plain;
    this.socket = socket;
    this.replies = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  /** No step of this, and no later read, waits for longer than the timeout. */
  static CallSocket open(Endpoint gateway, int timeoutMillis) throws IOException {
    HttpHost host = gateway.host();
    Socket plain = new Socket();
    try {
      plain.setTcpNoDelay(true);
      plain.setSoTimeout(timeoutMillis);
      plain.connect(new InetSocketAddress(host.getHostName(), host.getPort()), timeoutMillis);
      Socket socket =
          gateway.tls().isEmpty()
              ? plain
              : Clients.checkingNames(gateway.tls().get())
                  .upgrade(
                      plain, host.getHostName(), host.getPort(), null, HttpClientContext.create());
      upgrade(socket, gateway);
      return new CallSocket(plain, socket);
    } catch (IOException | HttpException e) {
      plain.close();
      throw new IOException(e);
    }
  }

  byte[] exchange(ByteBuffer call) throws IOException {
    socket
        .getOutputStream()
        .write(
            ByteBuffer.allocate(Integer.BYTES + call.remaining())
                .putInt(call.remaining())
                .put(call.duplicate())
                .array());
    int length = replies.readInt();
    if (length < 0 || length > HttpChannel.LARGEST_BELIEVED_BYTES) {
      throw new ProtocolException("A reply of " + length + " bytes");
    }
    byte[] reply = new byte[length];
    replies.readFully(reply);
    return reply;
  }

  /** It does not wait, as the close of TLS may. */
  @Override
  public void close() throws IOException {
    plain.close();
  }

  @SuppressWarnings("resource") // That would close the socket.
  private static void upgrade(Socket socket, Endpoint gateway) throws IOException, HttpException {
    ClassicHttpRequest request = new BasicClassicHttpRequest("GET", Protocol.CALL_PATH);
    request.setHeader(HttpHeaders.HOST, gateway.host().toHostString());
    request.setHeader(HttpHeaders.CONNECTION, HttpHeaders.UPGRADE);
    request.setHeader(HttpHeaders.UPGRADE, Protocol.SOCKET_PROTOCOL);
    gateway.authorization().ifPresent(login -> request.setHeader(HttpHeaders.AUTHORIZATION, login));
    DefaultBHttpClientConnection http = new DefaultBHttpClientConnection(Http1Config.DEFAULT);
    http.bind(socket);
    http.sendRequestHeader(request);
    http.flush();
    int status = http.receiveResponseHeader().getCode();
    if (status != HttpStatus.SC_SWITCHING_PROTOCOLS) {
      throw new ProtocolException("HTTP status " + status);
    }
  }
}
