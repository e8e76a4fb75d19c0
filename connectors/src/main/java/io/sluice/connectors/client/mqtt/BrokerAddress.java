package io.sluice.connectors.client.mqtt;

import static java.util.Objects.requireNonNull;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a broker listens.
 *
 * @param scheme {@code tcp}, {@code ssl}, {@code ws} or {@code wss}
 * @param port -1 for that of the scheme
 * @param resource the path and query of a WebSocket
 */
record BrokerAddress(String scheme, String host, int port, String resource) {
  private static final Map<String, String> SCHEMES =
      Map.of(
          "tcp", "tcp", "mqtt", "tcp", "ssl", "ssl", "tls", "ssl", "mqtts", "ssl", "ws", "ws",
          "wss", "wss");
  private static final Map<String, Integer> PORTS =
      Map.of("tcp", 1883, "ssl", 8883, "ws", 80, "wss", 443);
  private static final int LARGEST_PORT = 65_535;

  /** A host with an underscore, as containers have, is no host to {@link URI}. */
  private static final Pattern AUTHORITY =
      Pattern.compile("([\\w.-]+|\\[[^\\]]+])(?::(\\d{1,5})?)?");

  static Optional<BrokerAddress> parse(String text) {
    try {
      URI uri = new URI(text.contains("://") ? text.strip() : "tcp://" + text.strip());
      String scheme = SCHEMES.get(String.valueOf(uri.getScheme()).toLowerCase(Locale.ROOT));
      Matcher authority = AUTHORITY.matcher(Objects.requireNonNullElse(uri.getRawAuthority(), ""));
      if (scheme == null || !authority.matches()) {
        return Optional.empty();
      }
      int port = authority.group(2) == null ? -1 : Integer.parseInt(authority.group(2));
      String resource =
          uri.getRawPath() + (uri.getRawQuery() == null ? "" : "?" + uri.getRawQuery());
      boolean webSocket = scheme.startsWith("ws");
      return port <= LARGEST_PORT && (webSocket || uri.getRawPath().matches("/?"))
          ? Optional.of(
              new BrokerAddress(scheme, authority.group(1), port, webSocket ? resource : ""))
          : Optional.empty();
    } catch (URISyntaxException e) {
      return Optional.empty();
    }
  }

  boolean isWebSocket() {
    return scheme.startsWith("ws");
  }

  boolean hasTls() {
    return scheme.equals("ssl") || scheme.equals("wss");
  }

  /**
   * If not, a WebSocket goes to the host's address, and TLS would check that in place of its name.
   */
  boolean suitsUri() {
    return URI.create("//" + host + "/").getHost() != null;
  }

  int portOrDefault() {
    return port < 0 ? requireNonNull(PORTS.get(scheme)) : port;
  }

  /** Without its query, which may hold a token. */
  @Override
  public String toString() {
    return scheme
        + "://"
        + host
        + (port < 0 ? "" : ":" + port)
        + resource.replaceFirst("\\?.*", "");
  }
}
