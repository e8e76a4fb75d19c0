package io.sluice.driver.url;

import java.sql.DriverPropertyInfo;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Each connection property's name, default and description, declared once. */
public enum DriverProperty {
  MAX_STREAM_TIME(
      "maxStreamTime", null, "Ends every continuous result cleanly after this long, such as 10s."),
  FETCH_SIZE(
      "fetchSize", "0", "The fetch size that statements start with. 0 takes whatever has arrived."),
  RETRY_TIMEOUT(
      "retryTimeout", "10s", "How long a call is retried when the gateway does not answer."),
  LOGIN_TIMEOUT(
      "loginTimeout",
      "0",
      "How long to wait for a connection, in seconds. 0 takes DriverManager's timeout, or else"
          + " 20."),
  USER("user", null, "The user's name, for a gateway that has users."),
  PASSWORD("password", null, "The user's password."),
  SSL("ssl", null, "true to use TLS. By default, only with sslRootCert."),
  SSL_ROOT_CERT(
      "sslRootCert",
      null,
      "A PEM file of the certificates to trust, in place of those that the JVM trusts.");

  private final String key;
  private final @Nullable String defaultValue;
  private final String description;

  DriverProperty(String key, @Nullable String defaultValue, String description) {
    this.key = key;
    this.defaultValue = defaultValue;
    this.description = description;
  }

  public String key() {
    return key;
  }

  Optional<String> defaultValue() {
    return Optional.ofNullable(defaultValue);
  }

  public static List<DriverPropertyInfo> describeAll() {
    return Stream.of(values())
        .map(property -> describe(property.key, property.defaultValue, property.description))
        .toList();
  }

  public static DriverPropertyInfo describe(
      String key, @Nullable String defaultValue, String description) {
    DriverPropertyInfo info = new DriverPropertyInfo(key, defaultValue);
    info.description = description;
    return info;
  }
}
