package io.sluice.connectors.client.mqtt;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.slf4j.LoggerFactory;

/** A socket to a broker, with or without TLS. */
final class TcpChannel implements BrokerChannel {

  private final BrokerAddress address;
  private final Optional<SSLContext> tls;
  private final Duration patience;
  private final Socket plain = new Socket();
  private volatile Socket socket = plain;

  TcpChannel(BrokerAddress address, Optional<SSLContext> tls, Duration patience) {
    this.patience = patience;
    this.address = address;
    this.tls = tls;
  }

  @Override
  public void open() throws IOException {
    plain.setTcpNoDelay(true);
    plain.connect(new InetSocketAddress(address.host(), address.portOrDefault()));
    if (tls.isPresent()) {
      SSLSocket secured =
          (SSLSocket)
              tls.get()
                  .getSocketFactory()
                  .createSocket(plain, address.host(), plain.getPort(), true);
      SSLParameters parameters = secured.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      secured.setSSLParameters(parameters);
      secured.startHandshake();
      socket = secured;
    }
    socket.setSoTimeout((int) patience.toMillis());
  }

  @Override
  public InputStream input() throws IOException {
    return socket.getInputStream();
  }

  @Override
  public OutputStream output() throws IOException {
    return socket.getOutputStream();
  }

  @Override
  public void close() {
    try {
      // Closing TLS would wait for a write that is stuck.
      plain.close();
    } catch (IOException e) {
      LoggerFactory.getLogger(TcpChannel.class).debug("The socket was already closed", e);
    }
  }
}
