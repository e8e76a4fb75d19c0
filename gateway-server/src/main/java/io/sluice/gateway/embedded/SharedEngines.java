package io.sluice.gateway.embedded;

import io.sluice.driver.protocol.Channel;
import io.sluice.driver.url.ConnectionUrl;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/** The engines that connections share, by their names or directories. Its lock guards them. */
final class SharedEngines {
  private static final class Shared {
    final EmbeddedEngine engine;
    final boolean outlivesConnections;
    int connections;

    Shared(EmbeddedEngine engine, boolean outlivesConnections) {
      this.engine = engine;
      this.outlivesConnections = outlivesConnections;
    }
  }

  private final Map<String, Shared> engines = new HashMap<>();

  /** Starts the engine of that name unless it runs already. */
  synchronized Channel connect(String name, ConnectionUrl url, Settings settings)
      throws SQLException {
    boolean outlivesConnections = UrlSettings.outlivesConnections(url, settings);
    Shared shared =
        engines.computeIfAbsent(
            name, unused -> new Shared(new EmbeddedEngine(settings), outlivesConnections));
    UrlSettings.requireSame(url, shared.engine.settings(), shared.outlivesConnections);
    shared.connections++;
    return shared.engine.connect(() -> release(name, shared));
  }

  private void release(String name, Shared shared) {
    synchronized (this) {
      if (--shared.connections > 0 || shared.outlivesConnections) {
        return;
      }
      engines.remove(name);
      if (shared.engine.settings().text(Setting.DATA_DIR).isPresent()) {
        // The next engine of the directory has to wait for this.
        shared.engine.close();
        return;
      }
    }
    shared.engine.close();
  }
}
