package io.sluice.connectors.client.mqtt;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.EOFException;
import java.net.UnknownHostException;
import java.util.Objects;
import javax.net.ssl.SSLException;
import org.eclipse.paho.client.mqttv3.MqttException;

/** Says what Paho's exceptions mean for the user. */
public final class MqttFailures {
  private MqttFailures() {}

  /** The action completes "Cannot ...". An interrupt is kept for the caller to find. */
  public static SluiceException unavailable(String action, Broker broker, Exception failure) {
    if (failure instanceof InterruptedException) {
      Thread.currentThread().interrupt();
    }
    return new SluiceException(
        ErrorCode.SOURCE_UNAVAILABLE,
        "Cannot %s at the MQTT broker %s: %s".formatted(action, broker.server(), explain(failure)),
        failure);
  }

  public static String explain(Throwable failure) {
    int code = failure instanceof MqttException mqtt ? mqtt.getReasonCode() : -1;
    return switch (code) {
      case MqttException.REASON_CODE_FAILED_AUTHENTICATION,
          MqttException.REASON_CODE_NOT_AUTHORIZED ->
          "it refused the login as not authorized; check USERNAME and PASSWORD";
      case MqttException.REASON_CODE_SUBSCRIBE_FAILED ->
          "it refused the subscription; check the user's rights to the topic";
      case MqttException.REASON_CODE_CLIENT_TIMEOUT -> "it did not answer in time";
      case MqttException.REASON_CODE_SERVER_CONNECT_ERROR ->
          "the connection was refused; start the broker, or name another with --mqtt or CONF_KEY";
      default -> describe(Objects.requireNonNullElse(failure.getCause(), failure));
    };
  }

  private static String describe(Throwable cause) {
    if (cause instanceof EOFException) {
      return "it closed the connection; check that the port speaks MQTT, and whether it needs"
          + " ssl://";
    }
    if (cause instanceof UnknownHostException) {
      return "the host is unknown; check its name in --mqtt or SERVER";
    }
    String text = Objects.requireNonNullElse(cause.getMessage(), cause.toString());
    return cause instanceof SSLException
        ? "TLS failed (" + text + "); check ROOT_CA_PATH, CERTIFICATION_PATH and the host's name"
        : text;
  }
}
