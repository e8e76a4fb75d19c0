package io.sluice.gateway.embedded;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.protocol.Channel;
import io.sluice.driver.url.ConnectionUrl;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import java.nio.file.Path;
import java.sql.SQLException;

/**
 * Serves {@code jdbc:sluice:file:directory}. The connections to one directory share an engine,
 * which by default stops with the last of them, so that another program can open the directory.
 */
public final class FileConnector extends EmbeddedConnector {
  private static final SharedEngines ENGINES = new SharedEngines();

  @Override
  public String prefix() {
    return FILE_PREFIX;
  }

  @Override
  Channel channelFor(ConnectionUrl url, Settings settings) throws SQLException {
    String given = url.base().substring(FILE_PREFIX.length());
    if (given.isBlank()) {
      throw SqlState.CANNOT_CONNECT.exception(
          "The URL names no directory. Write " + FILE_PREFIX + "directory");
    }
    if (settings.replacesConnectors()) {
      throw SqlState.CANNOT_CONNECT.exception(
          "With connectors=memory a data directory would record rows as written that no sink has."
              + " Use "
              + MEMORY_PREFIX
              + "name");
    }
    String directory = Path.of(given).toAbsolutePath().normalize().toString();
    return ENGINES.connect(directory, url, settings.with(Setting.DATA_DIR, given));
  }
}
