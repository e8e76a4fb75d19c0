package io.sluice.connectors.client.mqtt;

import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.support.Login;
import io.sluice.connectors.tls.Tls;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.time.Duration;
import java.util.Optional;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;

/** How to reach and log in to a broker. */
public final class Broker {
  public static final Duration TIMEOUT = Duration.ofSeconds(5);

  private static final String LOCAL_SERVER = "tcp://127.0.0.1:1883";

  private final Options options;
  private final Environment environment;
  private final String server;

  public Broker(Options options, Environment environment) {
    this.options = options;
    this.environment = environment;
    this.server = options.find(MqttOptions.SERVER).orElseGet(() -> defaultServer(environment));
    if (password().isPresent() && !options.isGiven(Login.USERNAME)) {
      throw options.refuse(Login.USERNAME, "MQTT takes a password only with a user");
    }
  }

  public String server() {
    return server;
  }

  public Optional<String> clientId() {
    return options.find(MqttOptions.CLIENT_ID);
  }

  public boolean speaksOldVersion() {
    return options.get(MqttOptions.PROTOCOL_VERSION).equals("3.1");
  }

  public int maxMessageSize() {
    return environment.maxMessageSize();
  }

  public Duration keepAlive() {
    return options.get(MqttOptions.KEEP_ALIVE);
  }

  /** Reads the files anew, so that a reconnection picks up a changed password. */
  public MqttConnectOptions connectOptions() {
    MqttConnectOptions connect = new MqttConnectOptions();
    connect.setConnectionTimeout((int) TIMEOUT.toSeconds());
    connect.setKeepAliveInterval((int) keepAlive().toSeconds());
    connect.setMqttVersion(
        speaksOldVersion()
            ? MqttConnectOptions.MQTT_VERSION_3_1
            : MqttConnectOptions.MQTT_VERSION_3_1_1);
    options.find(Login.USERNAME).ifPresent(connect::setUserName);
    password().ifPresent(password -> connect.setPassword(password.toCharArray()));
    if (server.startsWith("ssl:") || server.startsWith("wss:")) {
      connect.setSocketFactory(new Tls(options, environment).newContext().getSocketFactory());
    }
    return connect;
  }

  private Optional<String> password() {
    return Login.password(options, environment);
  }

  private static String defaultServer(Environment environment) {
    String given = environment.defaultMqttServer().orElse(LOCAL_SERVER);
    return MqttOptions.parseServer(given)
        .orElseThrow(
            () ->
                new SluiceException(
                    ErrorCode.INVALID_DEFINITION,
                    "--mqtt must be a broker's address such as tcp://host:1883"));
  }
}
