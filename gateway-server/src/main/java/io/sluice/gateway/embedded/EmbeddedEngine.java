package io.sluice.gateway.embedded;

import io.sluice.driver.protocol.Channel;
import io.sluice.engine.api.Engine;
import io.sluice.engine.local.LocalEngine;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.avatica.AvaticaService;
import io.sluice.gateway.session.CallService;
import io.sluice.gateway.session.Sessions;

/** An engine in this JVM, with the services that a gateway would run for it. */
final class EmbeddedEngine implements AutoCloseable {
  private final Settings settings;
  private final Engine engine;
  private final Sessions sessions;
  private final CallService calls;
  private final AvaticaService avatica;

  EmbeddedEngine(Settings settings) {
    this.settings = settings;
    this.engine = LocalEngine.start(settings);
    this.sessions = new Sessions(settings);
    this.calls = new CallService(engine, sessions);
    this.avatica = new AvaticaService(engine, settings, sessions, calls);
  }

  Settings settings() {
    return settings;
  }

  /** The channel of one connection. */
  Channel connect(Runnable onClose) {
    return new EmbeddedChannel(calls, avatica, onClose);
  }

  @Override
  public void close() {
    sessions.close();
    calls.close();
    engine.close();
  }
}
