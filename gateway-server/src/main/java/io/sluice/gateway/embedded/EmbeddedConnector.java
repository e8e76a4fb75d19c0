package io.sluice.gateway.embedded;

import io.sluice.driver.connector.Connector;
import io.sluice.driver.error.SqlState;
import io.sluice.driver.protocol.Channel;
import io.sluice.driver.sql.JdbcConnection;
import io.sluice.driver.url.ConnectionUrl;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.wire.Failures;
import java.sql.Connection;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.Properties;

/** Connects to an engine in this JVM, whose settings are in the URL. */
abstract class EmbeddedConnector implements Connector {
  @Override
  public final Connection connect(String text, Properties properties) throws SQLException {
    ConnectionUrl url = new ConnectionUrl(text, properties, properties());
    return JdbcConnection.open(url, () -> open(url));
  }

  @Override
  public final DriverPropertyInfo[] properties() {
    return UrlSettings.properties();
  }

  /** Starts the URL's engine unless it runs already. */
  abstract Channel channelFor(ConnectionUrl url, Settings settings) throws SQLException;

  private Channel open(ConnectionUrl url) throws SQLException {
    try {
      return channelFor(url, UrlSettings.of(url));
    } catch (RuntimeException e) {
      throw SqlState.CANNOT_CONNECT.exception(Failures.of(e).message(), e);
    }
  }
}
