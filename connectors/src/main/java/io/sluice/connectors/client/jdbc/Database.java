package io.sluice.connectors.client.jdbc;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.secret.Addresses;
import io.sluice.connectors.secret.PrivateFiles;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.support.ConfigFiles;
import io.sluice.connectors.support.Login;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The database that a connection definition names. Its failures show no password. */
public final class Database implements DataSource {
  static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(3);

  private static final String NOT_AUTHORIZED = "28000";

  private static final Option<String> URL =
      Option.text("URL", "It is the database's JDBC URL.")
          .where(url -> url.startsWith("jdbc:"), "a JDBC URL such as 'jdbc:postgresql://host/name'")
          .maskedBy(JdbcUrls::mask)
          .address();
  private static final Option<Long> POOL_SIZE =
      Option.number("POOL_SIZE", 1, 1000, "The most sessions to keep at the database.")
          .visible()
          .withDefault("4");
  private static final Option<Duration> QUERY_TIMEOUT =
      Option.duration("QUERY_TIMEOUT", "How long one statement may take.")
          .where(
              time -> time.toSeconds() >= 1 && time.compareTo(Duration.ofHours(1)) <= 0,
              "a duration from '1s' to '1h'")
          .withDefault("5s");

  public static final List<Option<?>> OPTIONS =
      List.of(URL, Login.USERNAME, Login.PASSWORD, Login.PASSWORD_FILE, POOL_SIZE, QUERY_TIMEOUT);

  private final Options options;
  private final Driver driver;
  private final JdbcDialect dialect;
  private final Optional<String> password;

  private final PrivateFiles privateFiles;

  private Database(
      Options options, Driver driver, Optional<String> password, PrivateFiles privateFiles) {
    this.privateFiles = privateFiles;
    this.options = options;
    this.driver = driver;
    this.dialect = JdbcDialect.of(options.get(URL));
    this.password = password;
  }

  public static boolean isNamedBy(Options options) {
    return options.isGiven(URL);
  }

  /** Checks the definition, and opens nothing. */
  public static void check(Options options, Environment environment, ClassLoader plugins) {
    checkKeys(options, environment);
    if (!environment.replacesConnectors()) {
      findDriver(options, plugins);
    }
  }

  static Database of(Options options, Environment environment, ClassLoader plugins) {
    Optional<String> password = checkKeys(options, environment);
    return new Database(
        options, findDriver(options, plugins), password, ConfigFiles.privateFiles(environment));
  }

  /** Returns the password. */
  private static Optional<String> checkKeys(Options options, Environment environment) {
    Optional<String> objection =
        JdbcUrls.objection(options.get(URL))
            .or(() -> objectionToPaths(options.get(URL), ConfigFiles.privateFiles(environment)));
    if (objection.isPresent()) {
      throw options.refuse(URL, objection.get());
    }
    return Login.password(options, environment);
  }

  private static Optional<String> objectionToPaths(String url, PrivateFiles privateFiles) {
    return JdbcUrls.paths(url).stream()
        .flatMap(path -> privateFiles.objection(path, Path.of("").toAbsolutePath()).stream())
        .findFirst();
  }

  // DriverManager hides the drivers that its caller's class loader cannot see.
  private static Driver findDriver(Options options, ClassLoader plugins) {
    // A driver may log a URL that it finds malformed.
    String url = JdbcUrls.mask(options.get(URL));
    try {
      for (Driver driver : ServiceLoader.load(Driver.class, plugins)) {
        if (driver.acceptsURL(url)) {
          return driver;
        }
      }
    } catch (SQLException | ServiceConfigurationError | LinkageError e) {
      throw options.refuse(URL, "a JDBC driver failed: " + e.getMessage());
    }
    throw options.refuse(
        URL,
        "no JDBC driver accepts it; check its form, or put the database's driver in plugins/ in"
            + " --config-dir");
  }

  public JdbcDialect dialect() {
    return dialect;
  }

  int poolSize() {
    return Math.toIntExact(options.get(POOL_SIZE));
  }

  public int timeoutSeconds() {
    return (int) queryTimeout().toSeconds();
  }

  Duration queryTimeout() {
    return options.get(QUERY_TIMEOUT);
  }

  /** A driver's message, on one line and without passwords. */
  public String describe(Throwable failure) {
    String url = options.get(URL);
    String text =
        Objects.requireNonNullElse(failure.getMessage(), failure.toString())
            .replace(url, toString());
    List<String> secrets = new ArrayList<>(JdbcUrls.passwords(url));
    password.filter(secret -> !secret.isEmpty()).ifPresent(secrets::add);
    for (String secret : secrets) {
      text = text.replace(secret, Addresses.MASK);
    }
    return text.lines().findFirst().orElse("");
  }

  @Override
  public Connection getConnection() throws SQLException {
    String url = options.get(URL);
    Properties properties = new Properties();
    options.find(Login.USERNAME).ifPresent(user -> properties.setProperty("user", user));
    password.ifPresent(secret -> properties.setProperty("password", secret));
    properties.putAll(dialect.properties(queryTimeout()));
    // The pool logs what is thrown here, causes included.
    try {
      // A link may have been made since the definition was checked.
      refuseIf(objectionToPaths(url, privateFiles));
      Connection session =
          requireNonNull(driver.connect(url, properties), "The driver does not accept the URL");
      try {
        refuseIf(dialect.objection(session));
        return session;
      } catch (SQLException e) {
        session.close();
        throw e;
      }
    } catch (SQLException e) {
      throw new SQLException(describe(e), e.getSQLState(), e.getErrorCode());
    } catch (RuntimeException | LinkageError e) {
      throw new SQLException(describe(e));
    }
  }

  private static void refuseIf(Optional<String> objection) throws SQLException {
    if (objection.isPresent()) {
      throw new SQLException("Sluice does not open it, as " + objection.get(), NOT_AUTHORIZED);
    }
  }

  @Override
  public Connection getConnection(String user, String secret) throws SQLException {
    throw new SQLFeatureNotSupportedException("The login is the connection definition's");
  }

  @Override
  public @Nullable PrintWriter getLogWriter() {
    return null;
  }

  @Override
  public void setLogWriter(PrintWriter writer) {}

  @Override
  public void setLoginTimeout(int seconds) {}

  @Override
  public int getLoginTimeout() {
    return (int) CONNECT_TIMEOUT.toSeconds();
  }

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    return driver.getParentLogger();
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    throw new SQLException("Not a wrapper");
  }

  @Override
  public boolean isWrapperFor(Class<?> type) {
    return false;
  }

  @Override
  public String toString() {
    return Addresses.mask(options.get(URL));
  }
}
