package io.sluice.jdbc;

import io.sluice.driver.connector.Connector;
import io.sluice.driver.connector.Product;
import io.sluice.driver.error.SqlState;
import io.sluice.driver.url.ConnectionUrl;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The driver for {@code jdbc:sluice://host:port}, {@code jdbc:sluice:mem:name} and {@code
 * jdbc:sluice:file:directory}. {@link DriverManager} finds it on the classpath.
 */
public final class SluiceDriver implements Driver {
  static {
    try {
      DriverManager.registerDriver(new SluiceDriver());
    } catch (SQLException e) {
      throw new ExceptionInInitializerError(e);
    }
  }

  @Override
  public @Nullable Connection connect(String url, @Nullable Properties properties)
      throws SQLException {
    return acceptsURL(url)
        ? connectorFor(url).connect(url, properties == null ? new Properties() : properties)
        : null;
  }

  @Override
  public boolean acceptsURL(@Nullable String url) throws SQLException {
    if (url == null) {
      throw SqlState.CANNOT_CONNECT.exception("The URL is null");
    }
    return url.startsWith("jdbc:sluice:");
  }

  @Override
  public DriverPropertyInfo[] getPropertyInfo(@Nullable String url, @Nullable Properties properties)
      throws SQLException {
    // Tools ask before the user has finished typing a URL.
    String complete = url != null && Connector.isEmbedded(url) ? url : Connector.REMOTE_PREFIX;
    DriverPropertyInfo[] known = connectorFor(complete).properties();
    Properties beside = properties == null ? new Properties() : properties;
    ConnectionUrl parsed;
    try {
      parsed = new ConnectionUrl(url == null ? "" : url, beside, known);
    } catch (SQLException unfinished) {
      parsed = new ConnectionUrl("", beside, known);
    }
    for (DriverPropertyInfo property : known) {
      property.value = parsed.given(property.name).orElse(property.value);
    }
    return known;
  }

  @Override
  public int getMajorVersion() {
    return Product.MAJOR_VERSION;
  }

  @Override
  public int getMinorVersion() {
    return Product.MINOR_VERSION;
  }

  @Override
  public boolean jdbcCompliant() {
    return false;
  }

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    throw SqlState.unsupported("A logger");
  }

  static Connector connectorFor(String url) throws SQLException {
    for (Connector connector :
        ServiceLoader.load(Connector.class, SluiceDriver.class.getClassLoader())) {
      if (url.startsWith(connector.prefix())) {
        return connector;
      }
    }
    throw SqlState.CANNOT_CONNECT.exception(
        Connector.isEmbedded(url)
            ? "A jdbc:sluice:mem: or jdbc:sluice:file: URL runs the engine in this JVM, which needs"
                + " sluice-server.jar on the classpath. Add it, or connect to a gateway with"
                + " jdbc:sluice://host:port"
            : "A Sluice URL is jdbc:sluice://host:port, jdbc:sluice:mem:name or"
                + " jdbc:sluice:file:directory");
  }
}
