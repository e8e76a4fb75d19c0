package io.sluice.gateway.embedded;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.protocol.Channel;
import io.sluice.driver.url.ConnectionUrl;
import io.sluice.engine.settings.Setting;
import io.sluice.gateway.wire.Failures;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/**
 * Serves {@code jdbc:sluice:file:directory}. The connections to one directory share an engine,
 * which stops with the last of them, so that another program can open the directory.
 */
public final class FileConnector extends EmbeddedConnector {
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
  Channel channelFor(ConnectionUrl url) throws SQLException {
    return acquire(url);
  }

  private static synchronized Channel acquire(ConnectionUrl url) throws SQLException {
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
