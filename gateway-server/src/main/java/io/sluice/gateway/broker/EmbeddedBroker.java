package io.sluice.gateway.broker;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.net.BindException;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.ActiveMQComponent;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.settings.impl.AddressFullMessagePolicy;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.spi.core.remoting.Acceptor;
import org.apache.activemq.artemis.utils.FileUtil;

/** Artemis, speaking only MQTT, on loopback. It keeps no message on disk. */
public final class EmbeddedBroker implements AutoCloseable {
  public static final int STANDARD_PORT = 1883;

  private static final String HOST = "127.0.0.1";
  private static final String ACCEPTOR =
      "tcp://%s:%d?protocols=MQTT;useEpoll=false;useKQueue=false;quietPeriod=0";
  private static final int THREADS = 4;

  private final ActiveMQServer server;
  private final Acceptor acceptor;
  private final int port;

  private EmbeddedBroker(ActiveMQServer server, Acceptor acceptor) {
    this.server = server;
    this.acceptor = acceptor;
    this.port = acceptor.getActualPort();
  }

  /**
   * Starts a broker. A port that is taken gives a {@link SluiceException} caused by a {@link
   * BindException}.
   *
   * @param port 0 for any free one
   */
  public static EmbeddedBroker start(int port) {
    ActiveMQServer server = ActiveMQServers.newActiveMQServer(configuration(), false);
    server.registerBrokerPlugin(new RefusalLog());
    try {
      server.start();
      // An acceptor in the configuration would only log its failure to bind.
      Acceptor acceptor =
          server.getRemotingService().createAcceptor("mqtt", ACCEPTOR.formatted(HOST, port));
      acceptor.start();
      return new EmbeddedBroker(server, acceptor);
    } catch (Exception e) {
      stop(server);
      Throwable cause = e.getCause() instanceof BindException ? e.getCause() : e;
      throw new SluiceException(
          ErrorCode.SOURCE_UNAVAILABLE,
          "The embedded broker cannot listen on %s:%d: %s. Give it another port"
              .formatted(HOST, port, cause.getMessage()),
          cause);
    }
  }

  public int port() {
    return port;
  }

  public String url() {
    return "tcp://" + HOST + ":" + port;
  }

  @Override
  public void close() {
    // First, or the server closes sessions under clients that are just disconnecting, and logs
    // errors.
    stop(acceptor);
    stop(server);
    FileUtil.deleteDirectory(server.getConfiguration().getPagingLocation());
  }

  private static Configuration configuration() {
    AddressSettings everyTopic =
        new AddressSettings()
            // By default a full broker pages to disk. This one refuses the publisher instead.
            .setAddressFullMessagePolicy(AddressFullMessagePolicy.FAIL)
            .setMaxDeliveryAttempts(-1)
            // Left unset, each of these gets a warning for every subscription.
            .setDeadLetterAddress(SimpleString.of(""))
            .setExpiryAddress(SimpleString.of(""));
    // A full broker makes this folder although it never pages, and stops if it cannot.
    Path paging =
        Path.of(System.getProperty("java.io.tmpdir"), "sluice-broker-" + UUID.randomUUID());
    return new ConfigurationImpl()
        .setPagingDirectory(paging.toString())
        .setPersistenceEnabled(false)
        .setSecurityEnabled(false)
        .setJMXManagementEnabled(false)
        .setCriticalAnalyzer(false)
        .setMaxDiskUsage(-1)
        .setThreadPoolMaxSize(THREADS)
        .setScheduledThreadPoolMaxSize(1)
        .setGlobalMaxSize(Runtime.getRuntime().maxMemory() / 8)
        .addAddressSetting("#", everyTopic);
  }

  private static void stop(ActiveMQComponent component) {
    try {
      component.stop();
    } catch (Exception e) {
      throw new SluiceException(
          ErrorCode.INTERNAL_ERROR, "The embedded broker did not stop: " + e, e);
    }
  }
}
