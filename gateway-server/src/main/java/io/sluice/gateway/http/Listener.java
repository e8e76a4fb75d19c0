package io.sluice.gateway.http;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.avatica.server.HttpServer;
import org.eclipse.jetty.server.DetectorConnectionFactory;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Avatica's HTTP server, on one address. */
final class Listener extends HttpServer {
  /** How long a stop waits for threads that are busy. */
  private static final long STOP_MILLIS = 1_000;

  /** Requests wait without a thread, so few are needed however many clients there are. */
  private static final int WORKER_THREADS = 24;

  /** Lets a thousand readers connect at once. */
  private static final int ACCEPT_QUEUE = 1_024;

  private final InetSocketAddress address;
  private final Optional<ServerIdentity> tls;

  Listener(InetSocketAddress address, Router router, Optional<ServerIdentity> tls) {
    super(address.getPort(), router);
    this.address = address;
    this.tls = tls;
  }

  @Override
  protected ServerConnector getServerConnector() {
    ServerConnector connector = super.getServerConnector();
    connector.setHost(address.getAddress().getHostAddress());
    connector.setAcceptQueueSize(ACCEPT_QUEUE);
    HttpConnectionFactory http =
        StrictConnection.factory(
            connector.getConnectionFactory(HttpConnectionFactory.class).getHttpConfiguration());
    connector.setConnectionFactories(List.of(http));
    // The cache ignores case, and would take one login for another on a shared socket.
    http.getHttpConfiguration().setHeaderCacheSize(0);
    tls.ifPresent(
        identity -> {
          http.getHttpConfiguration().addCustomizer(new SecureRequestCustomizer(false));
          // Plain HTTP is still read, to serve /health and to say why the rest is refused.
          connector.addFirstConnectionFactory(
              new DetectorConnectionFactory(
                  new SslConnectionFactory(identity.newFactory(), http.getProtocol())));
        });
    QueuedThreadPool threads = (QueuedThreadPool) connector.getServer().getThreadPool();
    threads.setReservedThreads(1);
    threads.setMaxThreads(
        WORKER_THREADS
            + connector.getAcceptors()
            + connector.getSelectorManager().getSelectorCount());
    connector.getServer().setStopTimeout(STOP_MILLIS);
    return connector;
  }
}
