package io.sluice.gateway.http;

import java.net.InetSocketAddress;
import org.apache.calcite.avatica.server.HttpServer;
import org.eclipse.jetty.server.ServerConnector;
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

  Listener(InetSocketAddress address, Router router) {
    super(address.getPort(), router);
    this.address = address;
  }

  @Override
  protected ServerConnector getServerConnector() {
    ServerConnector connector = super.getServerConnector();
    connector.setHost(address.getAddress().getHostAddress());
    connector.setAcceptQueueSize(ACCEPT_QUEUE);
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
