package io.sluice.connectors.client.mqtt;

import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.support.Login;
import io.sluice.connectors.tls.Tls;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.WallClock;
import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.eclipse.paho.mqttv5.common.packet.MqttReturnCode;
import org.jspecify.annotations.Nullable;

/** How to reach and log in to a broker. */
public final class Broker {
  static final Duration TIMEOUT = Duration.ofSeconds(5);

  // The versions as a login names them.
  static final int VERSION_3_1 = 3;
  static final int VERSION_3_1_1 = 4;
  static final int VERSION_5 = 5;

  private static final long TLS_RELOAD_MILLIS = 60_000;
  private static final String LOCAL_SERVER = "tcp://127.0.0.1:1883";

  private final Options options;
  private final Environment environment;
  private final BrokerAddress address;
  private volatile boolean spokeVersion5;

  // Guarded by this.
  private @Nullable HttpClient webClient;
  private long webClientMadeAt;

  /** Checks the keys, and the files that they name. */
  public Broker(Options options, Environment environment) {
    this.options = options;
    this.environment = environment;
    this.address = options.find(MqttOptions.SERVER).orElseGet(() -> defaultServer(environment));
    if (password().isPresent() && !options.isGiven(Login.USERNAME)) {
      throw options.refuse(Login.USERNAME, "MQTT takes a password only with a user");
    }
    if (address.isWebSocket()
        && address.hasTls()
        && !address.suitsUri()
        && !Tls.skipsVerification(options)) {
      throw options.refuse(
          MqttOptions.SERVER,
          "Java cannot check a certificate for the name '%s'; use one of letters, digits and hyphens"
              .formatted(address.host()));
    }
    var unused = tls();
  }

  public String server() {
    return address.toString();
  }

  public Optional<String> clientId() {
    return options.find(MqttOptions.CLIENT_ID);
  }

  public int maxMessageSize() {
    return environment.maxMessageSize();
  }

  /** How many messages the broker is taken to queue for a session. */
  public long queueLimit() {
    return options.get(MqttOptions.QUEUE_LIMIT);
  }

  /** Logs in with the version that was asked for, or else MQTT 5, or 3.1.1 if that is refused. */
  public BrokerLink connect(SessionTerms session) throws IOException, InterruptedException {
    Optional<Integer> asked = options.find(MqttOptions.PROTOCOL_VERSION);
    if (asked.isPresent()) {
      return connect(session, asked.get());
    }
    // Some brokers refuse by hanging up, but so does one that is just starting or stopping.
    for (int hangUps = 0; hangUps < 2; hangUps++) {
      try {
        BrokerLink link = connect(session, VERSION_5);
        spokeVersion5 = true;
        return link;
      } catch (BrokerRefusal e) {
        if (e.code() != MqttReturnCode.RETURN_CODE_UNSUPPORTED_PROTOCOL_VERSION) {
          throw e;
        }
        break;
      } catch (EOFException | SocketException e) {
        if (spokeVersion5 || e instanceof ConnectException) {
          throw e;
        }
      }
    }
    return connect(session, VERSION_3_1_1);
  }

  Duration keepAlive() {
    return options.get(MqttOptions.KEEP_ALIVE);
  }

  Optional<String> username() {
    return options.find(Login.USERNAME);
  }

  /** Reads the file anew, so that a reconnection picks up a changed password. */
  Optional<String> password() {
    return Login.password(options, environment);
  }

  BrokerChannel newChannel() {
    Duration patience = keepAlive().plus(keepAlive().dividedBy(2));
    return address.isWebSocket()
        ? new WebSocketChannel(address, webClient(), patience)
        : new TcpChannel(address, tls(), patience);
  }

  /** Such a client's thread ends only when it is collected, so not every attempt gets its own. */
  private synchronized HttpClient webClient() {
    long now = WallClock.SYSTEM.monotonic();
    if (webClient == null || (address.hasTls() && now - webClientMadeAt > TLS_RELOAD_MILLIS)) {
      HttpClient.Builder builder = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY);
      tls().ifPresent(builder::sslContext);
      webClient = builder.build();
      webClientMadeAt = now;
    }
    return webClient;
  }

  private BrokerLink connect(SessionTerms session, int version)
      throws IOException, InterruptedException {
    BrokerLink link = new BrokerLink(this, session, version);
    try {
      link.logIn();
      return link;
    } catch (IOException | InterruptedException | RuntimeException e) {
      link.close(false);
      throw e;
    }
  }

  private Optional<SSLContext> tls() {
    return address.hasTls()
        ? Optional.of(new Tls(options, environment).newContext())
        : Optional.empty();
  }

  private static BrokerAddress defaultServer(Environment environment) {
    return BrokerAddress.parse(environment.defaultMqttServer().orElse(LOCAL_SERVER))
        .orElseThrow(
            () ->
                new SluiceException(
                    ErrorCode.INVALID_DEFINITION,
                    "--mqtt must be a broker's address such as tcp://host:1883"));
  }
}
