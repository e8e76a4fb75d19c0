package io.sluice.gateway.embedded;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.protocol.Channel;
import io.sluice.driver.url.ConnectionUrl;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.wire.Failures;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Serves {@code jdbc:sluice:mem:name}. The connections with one name share an engine. */
public final class MemoryConnector extends EmbeddedConnector {
  /** An engine lives as long as the JVM, so that a pool may close all its connections. */
  private static final Map<String, EmbeddedEngine> ENGINES = new ConcurrentHashMap<>();

  @Override
  public String prefix() {
    return MEMORY_PREFIX;
  }

  @Override
  Channel channelFor(ConnectionUrl url) throws SQLException {
    EmbeddedEngine engine;
    try {
      Settings settings = UrlSettings.of(url);
      engine = ENGINES.computeIfAbsent(url.base(), name -> new EmbeddedEngine(settings));
    } catch (RuntimeException e) {
      throw SqlState.CANNOT_CONNECT.exception(Failures.of(e).message(), e);
    }
    UrlSettings.requireSame(url, engine.settings());
    return engine.connect(() -> {});
  }
}
