package io.sluice.gateway.embedded;

import io.sluice.driver.connector.Connector;
import io.sluice.driver.protocol.Channel;
import io.sluice.driver.sql.JdbcConnection;
import io.sluice.driver.url.ConnectionUrl;
import java.sql.Connection;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.Properties;

/** Connects to an engine in this JVM, whose settings are in the URL. */
abstract class EmbeddedConnector implements Connector {
  @Override
  public final Connection connect(String text, Properties properties) throws SQLException {
    ConnectionUrl url = new ConnectionUrl(text, properties, properties());
    return JdbcConnection.open(url, () -> channelFor(url));
  }

  @Override
  public final DriverPropertyInfo[] properties() {
    return UrlSettings.properties();
  }

  /** Starts the URL's engine unless it runs already. */
  abstract Channel channelFor(ConnectionUrl url) throws SQLException;
}
