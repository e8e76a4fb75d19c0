package io.sluice.driver.remote;

import io.sluice.driver.connector.Connector;
import io.sluice.driver.error.SqlState;
import io.sluice.driver.protocol.Protocol;
import io.sluice.driver.sql.JdbcConnection;
import io.sluice.driver.url.ConnectionUrl;
import io.sluice.driver.url.DriverProperty;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Serves {@code jdbc:sluice://host:port}. */
public final class RemoteConnector implements Connector {
  private static final int MAX_PORT = 65_535;

  /**
   * A name or address, then a port. Unlike {@link URI} it admits the underscores of container
   * names.
   */
  private static final Pattern AUTHORITY =
      Pattern.compile("(?:([\\w.-]+)|\\[([\\p{XDigit}:.]+)])(?::(\\d{1,5}))?/?");

  @Override
  public String prefix() {
    return REMOTE_PREFIX;
  }

  @Override
  public Connection connect(String text, Properties properties) throws SQLException {
    ConnectionUrl url = new ConnectionUrl(text, properties, properties());
    Matcher authority = AUTHORITY.matcher(url.base().substring(REMOTE_PREFIX.length()));
    if (!authority.matches() || port(authority) > MAX_PORT) {
      throw SqlState.CANNOT_CONNECT.exception(
          "A gateway's URL is jdbc:sluice://host:port, then perhaps ?key=value&key=value");
    }
    // Unknown Properties are ignored, but a unit test must not write to a gateway's real sinks.
    if (url.given("connectors")
        .filter(value -> value.strip().equalsIgnoreCase("memory"))
        .isPresent()) {
      throw SqlState.CANNOT_CONNECT.exception(
          "A gateway has only real connectors. With connectors=memory use "
              + MEMORY_PREFIX
              + "name");
    }
    String host = authority.group(1) != null ? authority.group(1) : authority.group(2);
    long retryMillis = url.millis(DriverProperty.RETRY_TIMEOUT);
    return JdbcConnection.open(
        url, () -> new HttpChannel(Endpoint.of(host, port(authority), url), retryMillis));
  }

  @Override
  public DriverPropertyInfo[] properties() {
    return DriverProperty.describeAll().toArray(DriverPropertyInfo[]::new);
  }

  private static int port(Matcher authority) {
    return authority.group(3) == null
        ? Protocol.DEFAULT_PORT
        : Integer.parseInt(authority.group(3));
  }
}
