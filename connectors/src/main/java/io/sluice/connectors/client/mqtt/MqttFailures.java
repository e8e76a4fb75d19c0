package io.sluice.connectors.client.mqtt;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.net.http.WebSocketHandshakeException;
import java.util.Objects;
import javax.net.ssl.SSLException;

/** Says what a failure to reach a broker means for the user. */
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

  public static String explain(Throwable cause) {
    if (cause instanceof SocketTimeoutException || cause instanceof HttpTimeoutException) {
      return "it did not answer in time";
    }
    if (cause instanceof ConnectException) {
      return "the connection was refused; start the broker, or name another with --mqtt or"
          + " CONF_KEY";
    }
    if (cause instanceof EOFException) {
      return "it closed the connection; check that the port speaks MQTT, and whether it needs"
          + " ssl://";
    }
    if (cause instanceof UnknownHostException) {
      return "the host is unknown; check its name in --mqtt or SERVER";
    }
    if (cause instanceof WebSocketHandshakeException refused) {
      return "it opened no WebSocket for MQTT, and gave the HTTP status "
          + refused.getResponse().statusCode()
          + "; check the address";
    }
    String text = Objects.requireNonNullElse(cause.getMessage(), cause.toString());
    return cause instanceof SSLException
        ? "TLS failed (" + text + "); check ROOT_CA_PATH, CERTIFICATION_PATH and the host's name"
        : text;
  }

  static IOException notMqtt() {
    return new ProtocolException(
        "it does not speak MQTT; check the port, and tcp:// against ssl://");
  }
}
