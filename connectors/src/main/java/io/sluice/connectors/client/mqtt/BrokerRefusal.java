package io.sluice.connectors.client.mqtt;

import java.io.IOException;
import java.util.Locale;
import java.util.concurrent.CompletionException;
import org.eclipse.paho.mqttv5.common.MqttException;
import org.eclipse.paho.mqttv5.common.packet.MqttReturnCode;

/** A broker's no, with a reason code of MQTT 5. */
public final class BrokerRefusal extends IOException {
  private static final long serialVersionUID = 1;

  private final int code;

  /** The action completes "it ...". */
  BrokerRefusal(String action, int code) {
    super("it %s (%s, reason code 0x%X)%s".formatted(action, name(code), code, advice(code)));
    this.code = code;
  }

  static boolean isRefusal(int code) {
    return code >= 0x80 && code <= 0xFF;
  }

  /** Fails a future's stage if the broker has refused any filter. */
  static void checkSubscription(int[] codes) {
    for (int code : codes) {
      if (isRefusal(code)) {
        throw new CompletionException(new BrokerRefusal("refused the subscription", code));
      }
    }
  }

  public int code() {
    return code;
  }

  private static String name(int code) {
    return String.valueOf(new MqttException(code).getMessage())
        .replaceFirst("\\.$", "")
        .toLowerCase(Locale.ROOT);
  }

  private static String advice(int code) {
    return switch (code) {
      case MqttReturnCode.RETURN_CODE_BAD_USERNAME_OR_PASSWORD,
          MqttReturnCode.RETURN_CODE_NOT_AUTHORIZED ->
          "; check USERNAME, PASSWORD and the user's rights";
      case MqttReturnCode.RETURN_CODE_UNSUPPORTED_PROTOCOL_VERSION -> "; check PROTOCOL_VERSION";
      case MqttReturnCode.RETURN_CODE_SESSION_TAKEN_OVER,
          MqttReturnCode.RETURN_CODE_IDENTIFIER_NOT_VALID ->
          "; check CLIENT_ID";
      default -> "";
    };
  }
}
