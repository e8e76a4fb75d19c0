package io.sluice.connectors.client.mqtt;

import io.sluice.connectors.spi.Option;
import io.sluice.connectors.support.Login;
import io.sluice.connectors.tls.Tls;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The keys of an MQTT connection. They have eKuiper's names. */
public final class MqttOptions {
  private static final Map<String, String> SCHEMES =
      Map.of(
          "tcp", "tcp", "mqtt", "tcp", "ssl", "ssl", "tls", "ssl", "mqtts", "ssl", "ws", "ws",
          "wss", "wss");
  private static final int LARGEST_PORT = 65_535;
  private static final int LONGEST_FILTER = 65_535;

  static final Option<String> SERVER =
      Option.of(
              "SERVER",
              "a broker's address such as 'tcp://host:1883' or 'ssl://host:8883'; a login goes in"
                  + " USERNAME and PASSWORD",
              MqttOptions::parseServer,
              "The broker.")
          .address();
  public static final Option<Long> QOS =
      Option.number("QOS", 0, 2, "The quality of service.").visible().withDefault("1");
  static final Option<String> CLIENT_ID =
      Option.text("CLIENT_ID", "The client's name at the broker.");
  static final Option<String> PROTOCOL_VERSION =
      Option.text("PROTOCOL_VERSION", "The version of MQTT.")
          .visible()
          .where(Set.of("3.1", "3.1.1")::contains, "3.1.1 or 3.1")
          .withDefault("3.1.1");
  static final Option<Duration> KEEP_ALIVE =
      Option.duration("KEEP_ALIVE", "How long a silent connection is trusted.")
          .where(
              time -> time.toSeconds() >= 1 && time.compareTo(Duration.ofHours(18)) <= 0,
              "a duration from '1s' to '18h'")
          .withDefault("30s");

  public static final List<Option<?>> ALL =
      Stream.<Option<?>>concat(
              Stream.of(
                  SERVER,
                  QOS,
                  Login.USERNAME,
                  Login.PASSWORD,
                  Login.PASSWORD_FILE,
                  CLIENT_ID,
                  PROTOCOL_VERSION,
                  KEEP_ALIVE),
              Tls.OPTIONS.stream())
          .toList();

  private MqttOptions() {}

  /** The address as Paho spells it. */
  static Optional<String> parseServer(String text) {
    try {
      URI uri = new URI(text.contains("://") ? text.strip() : "tcp://" + text.strip());
      String scheme = SCHEMES.get(String.valueOf(uri.getScheme()).toLowerCase(Locale.ROOT));
      String authority = uri.getRawAuthority();
      if (scheme == null || authority == null || authority.contains("@")) {
        return Optional.empty();
      }
      // A host with an underscore, as containers have, is no host to java.net.URI.
      boolean hasHost = uri.getHost() != null || authority.matches("[\\w.-]+(:\\d{1,5})?");
      boolean webSocket = scheme.startsWith("ws");
      boolean pathFits = webSocket || uri.getRawPath().matches("/?");
      return hasHost && pathFits && uri.getPort() <= LARGEST_PORT
          ? Optional.of(scheme + "://" + authority + (webSocket ? uri.getRawPath() : ""))
          : Optional.empty();
    } catch (URISyntaxException e) {
      return Optional.empty();
    }
  }

  public static boolean isFilter(String filter) {
    String[] levels = filter.split("/", -1);
    for (int i = 0; i < levels.length; i++) {
      String level = levels[i];
      boolean wildcard = level.equals("+") || (level.equals("#") && i == levels.length - 1);
      if (!wildcard && (level.contains("+") || level.contains("#"))) {
        return false;
      }
    }
    return !filter.isEmpty() && filter.getBytes(StandardCharsets.UTF_8).length <= LONGEST_FILTER;
  }

  /** Whether the text can be the {@code SERVER} of a connection. */
  public static boolean isServer(String text) {
    return parseServer(text).isPresent();
  }
}
