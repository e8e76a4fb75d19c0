package io.sluice.gateway.embedded;

import io.sluice.driver.protocol.Channel;
import io.sluice.driver.url.ConnectionUrl;
import io.sluice.engine.settings.Settings;
import java.sql.SQLException;

/** Serves {@code jdbc:sluice:mem:name}. The connections with one name share an engine. */
public final class MemoryConnector extends EmbeddedConnector {
  private static final SharedEngines ENGINES = new SharedEngines();

  @Override
  public String prefix() {
    return MEMORY_PREFIX;
  }

  @Override
  Channel channelFor(ConnectionUrl url, Settings settings) throws SQLException {
    return ENGINES.connect(url.base(), url, settings);
  }
}
