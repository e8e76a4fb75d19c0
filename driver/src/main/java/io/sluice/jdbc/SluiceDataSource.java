package io.sluice.jdbc;

import io.sluice.driver.error.Arguments;
import io.sluice.driver.error.SqlState;
import io.sluice.driver.url.DriverProperty;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Properties;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Makes connections from bean properties, for pools and application servers. It pools nothing
 * itself. All other properties go in the URL, and what the URL says beats what is set here.
 */
public final class SluiceDataSource implements DataSource {
  private volatile @Nullable String url;
  private volatile @Nullable String user;
  private volatile @Nullable String password;
  private volatile int loginTimeout;
  private volatile @Nullable PrintWriter logWriter;

  public @Nullable String getUrl() {
    return url;
  }

  public void setUrl(@Nullable String url) {
    this.url = url;
  }

  public @Nullable String getUser() {
    return user;
  }

  public void setUser(@Nullable String user) {
    this.user = user;
  }

  /** There is no getter, so that tools which print a bean cannot show the password. */
  public void setPassword(@Nullable String password) {
    this.password = password;
  }

  @Override
  public int getLoginTimeout() {
    return loginTimeout;
  }

  /** How long to wait for a gateway to accept a connection. 0 takes the driver's default. */
  @Override
  public void setLoginTimeout(int seconds) throws SQLException {
    Arguments.checkNotNegative(seconds, "The login timeout");
    loginTimeout = seconds;
  }

  @Override
  public Connection getConnection() throws SQLException {
    return getConnection(user, password);
  }

  @Override
  public Connection getConnection(@Nullable String user, @Nullable String password)
      throws SQLException {
    String target = url;
    if (target == null) {
      throw SqlState.CANNOT_CONNECT.exception(
          "The data source has no url. Set it, for instance to jdbc:sluice://localhost:8765");
    }
    Properties properties = new Properties();
    properties.setProperty(DriverProperty.LOGIN_TIMEOUT.key(), Integer.toString(loginTimeout));
    if (user != null) {
      properties.setProperty(DriverProperty.USER.key(), user);
    }
    if (password != null) {
      properties.setProperty(DriverProperty.PASSWORD.key(), password);
    }
    return SluiceDriver.connectorFor(target).connect(target, properties);
  }

  @Override
  public @Nullable PrintWriter getLogWriter() {
    return logWriter;
  }

  /** The driver writes nothing to it. */
  @Override
  public void setLogWriter(@Nullable PrintWriter logWriter) {
    this.logWriter = logWriter;
  }

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    throw SqlState.unsupported("A logger");
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    if (!isWrapperFor(type)) {
      throw SqlState.INVALID_ARGUMENT.exception("This object does not implement " + type);
    }
    return type.cast(this);
  }

  @Override
  public boolean isWrapperFor(@Nullable Class<?> type) {
    return type != null && type.isInstance(this);
  }
}
