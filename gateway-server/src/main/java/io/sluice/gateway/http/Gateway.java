package io.sluice.gateway.http;

import io.sluice.connectors.support.Daemons;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.driver.connector.Connector;
import io.sluice.driver.protocol.Protocol;
import io.sluice.engine.api.Engine;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.avatica.AvaticaService;
import io.sluice.gateway.console.ConsoleService;
import io.sluice.gateway.login.Logins;
import io.sluice.gateway.metrics.Metrics;
import io.sluice.gateway.session.CallService;
import io.sluice.gateway.session.Sessions;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves one engine on one port, to Sluice's driver, stock Avatica clients, browsers and HTTP
 * senders.
 */
public final class Gateway implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Gateway.class);
  private static final int CHECKS_PER_LEASE = 4;
  private static final int MAX_PORT = 65_535;

  private final InetSocketAddress address;
  private final Sessions sessions;
  private final CallService calls;
  private final CallSocketRoute sockets;
  private final PushRoute pushes;
  private final Logins logins;
  private final Metrics metrics;
  private final boolean tls;
  private final UnsentAnswers unsent = new UnsentAnswers();
  private final Listener listener;
  private final ScheduledExecutorService leaseTimer =
      Executors.newSingleThreadScheduledExecutor(task -> Daemons.newThread("leases", task));
  private final AtomicBoolean closed = new AtomicBoolean();

  private Gateway(Engine engine, Settings settings, InetSocketAddress address, Access access) {
    this.address = address;
    this.sessions = new Sessions(settings);
    this.calls = new CallService(engine, sessions);
    this.pushes = new PushRoute(engine, settings);
    this.logins = new Logins(access.users());
    this.sockets = new CallSocketRoute(calls, logins, unsent, settings);
    this.metrics = new Metrics(engine, sessions, logins);
    this.tls = access.tls().isPresent();
    Route avatica =
        new AvaticaRoute(
            caller ->
                new AvaticaService(
                    engine.as(caller), settings, sessions.as(caller), calls.as(caller)));
    Route page = new ConsoleFileRoute();
    Map<String, List<Route>> routes =
        Map.of(
            "/",
            List.of(page, avatica),
            Protocol.CALL_PATH,
            List.of(new CallRoute(calls), sockets),
            ConsoleCallRoute.PATH,
            List.of(
                new ConsoleCallRoute(
                    new ConsoleService(engine, settings, sessions, calls, logins::areRequired))),
            "/metrics",
            List.of(new MetricsRoute(metrics)));
    Router router =
        new Router(
            routes,
            List.of(page, pushes),
            new RequestAuthenticator(logins, new BrowserGuard(address, access.serverNames()), tls),
            unsent,
            settings);
    this.listener = new Listener(address, router, access.tls());
  }

  /** Starts to listen, with no login and no TLS. */
  public static Gateway start(Engine engine, Settings settings, String host, int port) {
    return start(engine, settings, host, port, Access.OPEN);
  }

  /**
   * Starts to listen.
   *
   * @param port 0 for any that is free
   * @throws SluiceException if it cannot; for a port that is taken, caused by a {@link
   *     BindException}
   */
  public static Gateway start(
      Engine engine, Settings settings, String host, int port, Access access) {
    if (port < 0 || port > MAX_PORT) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE, "The port is " + port + ", but must be from 0 to " + MAX_PORT);
    }
    InetSocketAddress address = new InetSocketAddress(host, port);
    if (address.isUnresolved()) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE,
          "The gateway cannot listen on '" + host + "': no such host is known");
    }
    Gateway gateway = new Gateway(engine, settings, address, access);
    gateway.listen(settings.number(Setting.CLIENT_LEASE));
    return gateway;
  }

  public int port() {
    return listener.getPort();
  }

  /** The URL by which a client on this machine reaches the gateway. */
  public String jdbcUrl() {
    return Connector.REMOTE_PREFIX + authority() + (tls ? "?ssl=true" : "");
  }

  /** The address at which a browser on this machine finds the console. */
  public String consoleUrl() {
    return (tls ? "https://" : "http://") + authority() + "/";
  }

  /** Fails the clients' open results and stops listening. The engine stays open. */
  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    leaseTimer.shutdownNow();
    sessions.close();
    calls.close();
    sockets.close();
    pushes.close();
    logins.close();
    metrics.close();
    unsent.await();
    try {
      listener.stop();
    } catch (RuntimeException e) {
      LOG.warn("The gateway did not stop cleanly", e);
    }
  }

  private String authority() {
    String host = address.getAddress().isAnyLocalAddress() ? "localhost" : address.getHostString();
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port();
  }

  private void listen(long leaseMillis) {
    try {
      listener.start();
    } catch (RuntimeException e) {
      close();
      Throwable cause = ExceptionUtils.getRootCause(e);
      throw new SluiceException(
          ErrorCode.INVALID_VALUE,
          "The gateway cannot listen on %s port %d: %s. Choose another --port or --host, or stop what is using it"
              .formatted(address.getHostString(), address.getPort(), cause.getMessage()),
          cause);
    }
    long period =
        Math.max(
            1, Math.min(Protocol.TRANSACTION_HEARTBEAT_MILLIS, leaseMillis / CHECKS_PER_LEASE));
    var unused =
        leaseTimer.scheduleWithFixedDelay(
            () -> sessions.expireLeases(calls.isTurnWanted()),
            period,
            period,
            TimeUnit.MILLISECONDS);
  }
}
