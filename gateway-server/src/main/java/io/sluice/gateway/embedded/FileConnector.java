package io.sluice.gateway.embedded;

import io.sluice.driver.connector.Connector;
import io.sluice.driver.error.SqlState;
import io.sluice.driver.protocol.Channel;
import io.sluice.driver.sql.JdbcConnection;
import io.sluice.driver.url.ConnectionUrl;
import io.sluice.gateway.settings.Setting;
import io.sluice.gateway.wire.Failures;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/**
 * Serves {@code jdbc:sluice:file:directory}. The connections to one directory share an engine,
 * which stops with the last of them, so that another program can open the directory.
 */
public final class FileConnector implements Connector {
  private static final Map<Path, Shared> ENGINES = new HashMap<>();

  private static final class Shared {
    final EmbeddedEngine engine;
    int connections;

    Shared(EmbeddedEngine engine) {
      this.engine = engine;
    }
  }

  @Override
  public String prefix() {
    return FILE_PREFIX;
  }

  @Override
  public Connection connect(String text, Properties properties) throws SQLException {
    ConnectionUrl url = new ConnectionUrl(text, properties, properties());
    return JdbcConnection.open(url, () -> channelFor(url));
  }

  @Override
  public DriverPropertyInfo[] properties() {
    return UrlSettings.properties();
  }

  private static synchronized Channel channelFor(ConnectionUrl url) throws SQLException {
    String given = url.base().substring(FILE_PREFIX.length());
    if (given.isBlank()) {
      throw SqlState.CANNOT_CONNECT.exception(
          "The URL names no directory. Write " + FILE_PREFIX + "directory");
    }
    Path directory;
    Shared shared;
    try {
      directory = Path.of(given).toAbsolutePath().normalize();
      shared =
          ENGINES.computeIfAbsent(
              directory,
              unused ->
                  new Shared(
                      new EmbeddedEngine(UrlSettings.of(url).with(Setting.DATA_DIR, given))));
    } catch (RuntimeException e) {
      throw SqlState.CANNOT_CONNECT.exception(Failures.of(e).message(), e);
    }
    UrlSettings.requireSame(url, shared.engine.settings());
    shared.connections++;
    return shared.engine.connect(() -> release(directory, shared));
  }

  private static synchronized void release(Path directory, Shared shared) {
    if (--shared.connections == 0) {
      ENGINES.remove(directory);
      shared.engine.close();
    }
  }
}
